#include "analyzer/simt/judge/LostPointers.h"

#include "analyzer/model/Operands.h"

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpId;
using model::OpKind;
using model::Space;

/// A global address does not fit 32 bits.
bool saysItIsShared(const model::Kernel &kernel, const Op &op) {
  return op.has(model::Role::Address) &&
         (op.has(model::kSharedSpace) || kernel.ops[op.address()].width == 32);
}

bool leaksSharedPointer(const model::Kernel &kernel, const model::PointsTo &pointsTo, const Op &op) {
  if (!op.is(model::kWrites) || !pointsTo.mayBeGlobal(op.address()))
    return false;
  if (op.kind == OpKind::Copy)
    return pointsTo.mayHoldPointerInto(op.source(), Space::Shared);
  // The difference of two shared pointers is a plain number.
  return op.has(model::Role::Value) && kernel.ops[op.value()].width == 64 &&
         kernel.ops[withoutCasts(kernel, op.value())].kind != OpKind::Sub &&
         pointsTo.mayBeIn(op.value(), Space::Shared);
}

bool followsLoadedPointer(const model::Kernel &kernel, const model::PointsTo &pointsTo) {
  const llvm::BitVector loaded = computedFrom(kernel, [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.block != model::kNone && op.is(model::kScalarAccess) && op.width == 64 &&
           !op.has(model::kFloat) && !slotOf(kernel, id) && pointsTo.mayBeGlobal(id);
  });
  return llvm::any_of(kernel.ops, [&](const Op &op) {
    return op.block != model::kNone &&
           llvm::any_of(op.accessedPointers(), [&](OpId pointer) { return loaded[pointer]; });
  });
}

} // namespace

void recordLostPointers(const model::Kernel &kernel, const model::PointsTo &pointsTo,
                        model::Recorder &ledger) {
  llvm::SmallVector<model::SiteId> leaks;
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      if (saysItIsShared(kernel, op) && pointsTo.objects(op.address()).none())
        ledger.record(model::Reason::UntracedPointer, op.site);
      if (leaksSharedPointer(kernel, pointsTo, op))
        leaks.push_back(op.site);
    }
  if (!leaks.empty() && followsLoadedPointer(kernel, pointsTo))
    for (const model::SiteId site : leaks)
      ledger.record(model::Reason::EscapedPointer, site);
}

} // namespace warpcheck::simt
