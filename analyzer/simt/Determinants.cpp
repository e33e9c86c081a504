#include "analyzer/simt/Determinants.h"

#include "analyzer/model/ControlFlow.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;
using model::Space;

bool clamps(const Op &op) {
  return (op.kind >= OpKind::SMin && op.kind <= OpKind::UMax) || op.kind == OpKind::Select;
}

/// Several operands give one result, so comparing the operands would tell apart more than it should.
bool losesInformation(const Op &op) {
  return op.kind >= OpKind::UDiv && op.kind <= OpKind::Select && op.kind != OpKind::Shl;
}

} // namespace

Determinants::Determinants(const Plan &plan) : plan(plan), kernel(plan.kernel) {
  const auto readsMemory = [&](OpId id) {
    return kernel.ops[id].kind >= OpKind::Load && !slotOf(kernel, id);
  };
  loaded = model::computedFrom(kernel, readsMemory);
  costly = model::computedFrom(kernel, [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.has(model::kFloat) || op.kind == OpKind::Opaque || op.kind > OpKind::Load ||
           (op.kind == OpKind::Load && !isReadOnly(op.operands[0]));
  });
  varying = model::computedFrom(kernel, [&](OpId id) {
    return kernel.ops[id].kind == OpKind::Special || kernel.ops[id].kind == OpKind::Phi || readsMemory(id);
  });
}

bool Determinants::isClamped(OpId address) const {
  bool clamped = false;
  walkOperands(kernel, address, [&](OpId id) {
    const Op &op = kernel.ops[id];
    const uint32_t loop = op.kind == OpKind::Phi ? kernel.blocks[op.block].loop : kNone;
    const bool chooses = op.kind == OpKind::Phi && (loop == kNone || kernel.loops[loop].header != op.block);
    clamped |= (clamps(op) || (chooses && op.operands.size() > 1)) && !op.has(model::kPointer);
    return !clamped && op.kind > OpKind::Phi && op.kind < OpKind::Load;
  });
  return clamped;
}

std::optional<llvm::SmallVector<OpId>> Determinants::sourcesOf(const Op &load) const {
  const llvm::SmallBitVector &objects = plan.pointsTo.objects(load.operands[0]);
  llvm::SmallVector<OpId> sources;
  for (const Op &op : kernel.ops) {
    if (op.kind < OpKind::Store || op.kind > OpKind::Fill || op.block == kNone ||
        !plan.pointsTo.objects(op.operands[0]).anyCommon(objects))
      continue;
    const uint32_t loop = kernel.blocks[op.block].loop;
    const bool copiesMemory = op.kind == OpKind::Copy && isReadOnly(op.operands[1]);
    if ((op.kind != OpKind::Store && !copiesMemory) || op.operands.size() < 2 || varying[op.operands[0]] ||
        !model::dominates(kernel, op.block, load.block) || (op.block == load.block && &op > &load) ||
        (loop != kNone && !kernel.loops[loop].contains(load.block)))
      return std::nullopt;
    llvm::append_range(sources, llvm::drop_begin(op.operands));
  }
  return sources;
}

bool Determinants::isReadOnly(OpId address) const {
  return !plan.pointsTo.mayBeIn(address, Space::Shared) && !plan.pointsTo.mayBeIn(address, Space::Private);
}

std::optional<std::vector<OpId>> Determinants::of(OpId store) const {
  if (!isClamped(kernel.ops[store].operands[0]))
    return std::nullopt;
  llvm::SetVector<OpId> found;
  llvm::SetVector<OpId> roots;
  roots.insert(kernel.ops[store].operands[1]);
  bool complete = true;
  const auto visit = [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (!varying[id])
      return false;
    const bool isIndex = !loaded[id] && (op.kind <= OpKind::Phi || losesInformation(op));
    if (plan.needsResult[id] || isIndex || (op.kind == OpKind::Phi && !costly[id])) {
      found.insert(id);
      return false;
    }
    if (op.kind != OpKind::Load) {
      complete &= op.kind > OpKind::Phi && op.kind < OpKind::Load;
    } else if (op.has(model::kVolatile) || op.ordering != model::Ordering::Plain ||
               plan.pointsTo.mayBeIn(op.operands[0], Space::Shared)) {
      complete = false;
    } else if (!isReadOnly(op.operands[0])) {
      const auto sources = sourcesOf(op);
      complete &= sources.has_value();
      roots.insert_range(sources.value_or(llvm::SmallVector<OpId>()));
    }
    return complete;
  };
  for (size_t next = 0; next < roots.size() && complete; ++next)
    walkOperands(kernel, roots[next], visit);
  return complete ? std::optional(std::vector(found.begin(), found.end())) : std::nullopt;
}

} // namespace warpcheck::simt
