#include "analyzer/simt/plan/Determinants.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Induction.h"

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

const model::Loop *Determinants::loopLeftBetween(const Op &writer, const Op &load) const {
  for (const uint32_t loop : model::loopsAround(kernel, writer.block))
    if (!kernel.loops[loop].contains(load.block))
      return &kernel.loops[loop];
  return nullptr;
}

bool Determinants::fillsAlike(const model::Loop &loop, const Op &writer) const {
  bool isAlike = true;
  const auto visit = [&](OpId id) {
    const Op &op = kernel.ops[id];
    isAlike &=
        !varying[id] || (loop.contains(op.block) && (op.kind == OpKind::Phi || computesFromOperands(op)));
    return isAlike && varying[id];
  };
  walkOperands(kernel, writer.address(), visit);
  for (model::BlockId block = loop.header; block <= loop.last; ++block)
    if (kernel.blocks[block].condition != kNone)
      walkOperands(kernel, kernel.blocks[block].condition, visit);
  // With several ways in, the way taken would choose the starting values.
  return isAlike && llvm::count_if(kernel.blocks[loop.header].predecessors,
                                   [&](model::BlockId block) { return !loop.contains(block); }) == 1;
}

bool Determinants::addSourcesOf(const Op &load, Sources &sources) const {
  const llvm::SmallBitVector &objects = plan.pointsTo.objects(load.address());
  for (const Op &op : kernel.ops) {
    if (!op.is(model::kDirectAccess) || !op.is(model::kWrites) || op.block == kNone ||
        !plan.pointsTo.objects(op.address()).anyCommon(objects))
      continue;
    const bool copiesMemory = op.kind == OpKind::Copy && isReadOnly(op.source());
    const model::Loop *filler = loopLeftBetween(op, load);
    const bool isStoredAnew =
        filler ? model::dominates(kernel, filler->header, load.block) && fillsAlike(*filler, op)
               : !varying[op.address()] && model::dominates(kernel, op.block, load.block) &&
                     (op.block != load.block || &op < &load);
    if ((op.kind != OpKind::Store && !copiesMemory) || op.operands.size() < 2 || !isStoredAnew)
      return false;
    sources.values.insert_range(llvm::drop_begin(op.operands));
    if (filler)
      sources.fillers.push_back(filler);
  }
  return true;
}

bool Determinants::isReadOnly(OpId address) const {
  return !plan.pointsTo.mayBeIn(address, Space::Shared) && !plan.pointsTo.mayBeIn(address, Space::Private);
}

std::optional<std::vector<OpId>> Determinants::of(OpId store) const {
  if (!isClamped(kernel.ops[store].address()))
    return std::nullopt;
  llvm::SetVector<OpId> found;
  Sources sources;
  sources.values.insert(kernel.ops[store].value());
  bool complete = true;
  const auto visit = [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (!varying[id])
      return false;
    // Comparing the operands of a many-to-one operation would tell apart more than it should.
    const bool isIndex = !loaded[id] && (op.is(model::kLeaf | model::kManyToOne) || op.kind == OpKind::Phi);
    const bool isInFiller =
        llvm::any_of(sources.fillers, [&](const model::Loop *loop) { return loop->contains(op.block); });
    if (!isInFiller && (plan.needsResult[id] || isIndex || (op.kind == OpKind::Phi && !costly[id]))) {
      found.insert(id);
      return false;
    }
    if (op.kind != OpKind::Load) {
      complete &= computesFromOperands(op) || (isInFiller && op.kind == OpKind::Phi);
    } else if (op.isStrong() || plan.pointsTo.mayBeIn(op.address(), Space::Shared)) {
      complete = false;
    } else if (!isReadOnly(op.address())) {
      complete &= addSourcesOf(op, sources);
    }
    return complete;
  };
  for (size_t next = 0; next < sources.values.size() && complete; ++next)
    walkOperands(kernel, sources.values[next], visit);
  return complete ? std::optional(std::vector(found.begin(), found.end())) : std::nullopt;
}

} // namespace warpcheck::simt
