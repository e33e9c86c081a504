#include "analyzer/simt/plan/Determinants.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Induction.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;
using model::Space;

bool computesFromOperands(const Op &op) {
  return op.is(model::kPure) && !op.is(model::kLeaf) && op.kind != OpKind::Phi;
}

bool clamps(const Op &op) { return op.is(model::kClamps) || op.kind == OpKind::Select; }

} // namespace

Determinants::Determinants(const Plan &plan) : plan(plan), kernel(plan.kernel) {
  const auto readsMemory = [&](OpId id) { return !kernel.ops[id].is(model::kPure) && !slotOf(kernel, id); };
  loaded = model::computedFrom(kernel, readsMemory);
  costly = model::computedFrom(kernel, [&](OpId id) {
    const Op &op = kernel.ops[id];
    return op.has(model::kFloat) || op.kind == OpKind::Opaque ||
           (op.kind == OpKind::Load ? !isReadOnly(op.address()) : !op.is(model::kPure));
  });
  varying = model::computedFrom(kernel, [&](OpId id) {
    return kernel.ops[id].kind == OpKind::Special || kernel.ops[id].kind == OpKind::Phi || readsMemory(id);
  });
}

bool Determinants::isClamped(OpId address) const {
  bool clamped = false;
  walkOperands(kernel, address, [&](OpId id) {
    const Op &op = kernel.ops[id];
    const bool chooses = op.kind == OpKind::Phi && model::loopCarrying(kernel, id) == kNone;
    clamped |= (clamps(op) || (chooses && op.operands.size() > 1)) && !op.has(model::kPointer);
    return !clamped && computesFromOperands(op);
  });
  return clamped;
}

std::optional<llvm::SmallVector<OpId>> Determinants::sourcesOf(const Op &load) const {
  const llvm::SmallBitVector &objects = plan.pointsTo.objects(load.address());
  llvm::SmallVector<OpId> sources;
  for (const Op &op : kernel.ops) {
    if (!op.is(model::kDirectAccess) || !op.is(model::kWrites) || op.block == kNone ||
        !plan.pointsTo.objects(op.address()).anyCommon(objects))
      continue;
    const uint32_t loop = kernel.blocks[op.block].loop;
    const bool copiesMemory = op.kind == OpKind::Copy && isReadOnly(op.source());
    if ((op.kind != OpKind::Store && !copiesMemory) || op.operands.size() < 2 || varying[op.address()] ||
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
  if (!isClamped(kernel.ops[store].address()))
    return std::nullopt;
  llvm::SetVector<OpId> found;
  llvm::SetVector<OpId> roots;
  roots.insert(kernel.ops[store].value());
  bool complete = true;
  const auto visit = [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (!varying[id])
      return false;
    // Comparing the operands of a many-to-one operation would tell apart more than it should.
    const bool isIndex = !loaded[id] && (op.is(model::kLeaf | model::kManyToOne) || op.kind == OpKind::Phi);
    if (plan.needsResult[id] || isIndex || (op.kind == OpKind::Phi && !costly[id])) {
      found.insert(id);
      return false;
    }
    if (op.kind != OpKind::Load) {
      complete &= computesFromOperands(op);
    } else if (op.isStrong() || plan.pointsTo.mayBeIn(op.address(), Space::Shared)) {
      complete = false;
    } else if (!isReadOnly(op.address())) {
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
