#include "analyzer/ranges/Dataflow.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Spills.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using model::Space;
using model::Special;

namespace {

constexpr int64_t kUsualElementBytes = 2;
constexpr unsigned kStepsOfRemainder = 4; // from a high product through its sum and shift to a multiple

unsigned sourceOf(Special special) {
  switch (model::xOf(special)) {
  case Special::ThreadX:
  case Special::Lane:
  case Special::Warp: return kLane;
  case Special::BlockX:
  case Special::ClusterX: return kBlock;
  default: return kTile;
  }
}

bool halves(const model::Kernel &kernel, const Op &op) {
  const bool shifts = op.kind == OpKind::LShr || op.kind == OpKind::AShr;
  return (shifts || op.kind == OpKind::SDiv || op.kind == OpKind::UDiv) &&
         kernel.ops[op.right()].kind == OpKind::Constant &&
         kernel.ops[op.right()].immediate == (shifts ? 1 : 2);
}

} // namespace

Dataflow::Dataflow(const model::Kernel &kernel)
    : kernel(kernel), pointsTo(kernel), uses(kernel.ops.size()), origins(kernel.ops.size()),
      runTimeLoops(kernel.loops.size()) {
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      for (const OpId operand : kernel.ops[id].operands)
        uses[operand].push_back(id);
  for (const auto [load, store] : pairLoadsWithStores(kernel, pointsTo)) {
    feeding[load] = store;
    uses[kernel.ops[store].value()].push_back(load);
  }
  findInductions();
  propagate();
  for (const auto [number, loop] : llvm::enumerate(kernel.loops))
    runTimeLoops[number] = endsAtRunTime(loop);
  propagate();
}

const Induction *Dataflow::induction(OpId phi) const {
  const auto found = inductions.find(phi);
  return found == inductions.end() ? nullptr : &found->second;
}

uint32_t Dataflow::objectRead(OpId load, Space space) const {
  const int object = pointsTo.objects(kernel.ops[load].address()).find_first();
  return object >= 0 && kernel.objects[object].space == space ? object : kNone;
}

uint32_t Dataflow::parameterRead(OpId load) const {
  return readsGlobal(load) ? kNone : objectRead(load, Space::Parameter);
}

uint32_t Dataflow::constantRead(OpId load) const { return objectRead(load, Space::Constant); }

bool Dataflow::addressesGlobal(OpId access, OpId address) const {
  const Op &op = kernel.ops[access];
  return op.kind != OpKind::AsyncStore && llvm::is_contained(op.accessedPointers(), address) &&
         pointsTo.mayBeGlobal(address);
}

bool Dataflow::handsOn(OpId store, OpId address) const {
  const Op &op = kernel.ops[store];
  return op.kind == OpKind::Store && op.has(model::Role::Value) && op.value() == address &&
         kernel.ops[address].has(model::kPointer) && pointsTo.mayBeGlobal(address) &&
         pointsTo.mayBeGlobal(op.address());
}

int64_t Dataflow::elementBytes(const Op &step) const {
  return step.immediate == kernel.placeholderBytes ? kUsualElementBytes : std::abs(step.immediate);
}

bool Dataflow::dividesAtRunTime(OpId value) const {
  const Op &op = kernel.ops[value];
  switch (op.kind) {
  case OpKind::SDiv:
  case OpKind::UDiv:
  case OpKind::SRem:
  case OpKind::URem:
  case OpKind::LShr:
  case OpKind::AShr:
  case OpKind::MulHighSigned:
  case OpKind::MulHighUnsigned: return kernel.ops[op.right()].kind != OpKind::Constant;
  default: return false;
  }
}

void Dataflow::findInductions() {
  const auto readsArgument = [&](OpId load) {
    return parameterRead(load) != kNone || constantRead(load) != kNone;
  };
  for (const model::Loop &loop : kernel.loops)
    for (const OpId id : kernel.blocks[loop.header].ops)
      if (std::optional<Induction> found = model::inductionOf(kernel, id, readsArgument))
        inductions[id] = *std::move(found);
      else if (isLoopVariable(id) && kernel.ops[id].width >= 32 && !kernel.ops[id].has(model::kFloat) &&
               bisects(id, loop))
        searches.insert(id);
}

/// Whether the loop gives `phi` one of two values, which come of halving something.
bool Dataflow::bisects(OpId phi, const model::Loop &loop) const {
  bool halved = false;
  bool chosen = false;
  model::walkOperands(kernel, phi, [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (op.block == kNone || !loop.contains(op.block) || op.width == 1 || op.kind == OpKind::Load)
      return false;
    halved |= halves(kernel, op);
    chosen |= op.kind == OpKind::Select ||
              (op.kind == OpKind::Phi && !isLoopVariable(id) && op.operands.size() > 1);
    return true;
  });
  return halved && chosen && !kernel.ops[phi].has(model::kPointer);
}

/// A remainder wraps rows round, and yields no coordinate, unless the quotient is used for something else
/// too.
bool Dataflow::splitsFlatIndex(OpId value) const {
  const Op &op = kernel.ops[value];
  if (op.width != 32 || !dividesAtRunTime(value) || !has(op.left(), kFlat) || !has(op.right(), kExtent))
    return false;
  return llvm::any_of(users(op.left()), [&](OpId user) {
    return dividesAtRunTime(user) && !isRemainder(kernel.ops[user]) && !onlyMakesRemainder(user, op.left());
  });
}

/// Whether all that `part` of a division leads to is taken off the dividend, or is left over from a division
/// by multiplying that the model has replaced.
bool Dataflow::onlyMakesRemainder(OpId part, OpId dividend, unsigned depth) const {
  return depth < kStepsOfRemainder && llvm::all_of(
                                          users(part),
                                          [&](OpId user) {
                                            const Op &op = kernel.ops[user];
                                            if (op.kind == OpKind::Sub && op.left() == dividend)
                                              return true;
                                            return op.is(model::kInteger) && op.width > 1 &&
                                                   onlyMakesRemainder(user, dividend, depth + 1);
                                          });
}

/// One exit that tests a loop variable against constants and the block's shape bounds the loop.
bool Dataflow::endsAtRunTime(const model::Loop &loop) const {
  for (BlockId id = loop.header; id <= loop.last; ++id) {
    const model::Block &block = kernel.blocks[id];
    const bool exits = llvm::any_of(
        block.successors, [&](BlockId next) { return !loop.contains(next) && !kernel.blocks[next].traps; });
    if (exits && block.condition != kNone && !has(block.condition, kGrowing | kExtent))
      return false;
  }
  return true;
}

unsigned Dataflow::transferLoad(OpId load) const {
  const Op &op = kernel.ops[load];
  if (const OpId store = storeFeeding(load); store != kNone)
    return origins[kernel.ops[store].value()];
  if (op.kind == OpKind::Load && parameterRead(load) != kNone)
    return has(op.address(), kBlock | kLoadedIndex) ? kLoadedIndex : kExtent;
  if (!readsGlobal(load) && constantRead(load) == kNone)
    return 0;
  return op.kind == OpKind::Atomic || has(op.address(), kGrowing | kLane) ? kLoadedIndex : kExtent;
}

unsigned Dataflow::transfer(OpId value) const {
  const Op &op = kernel.ops[value];
  switch (op.kind) {
  case OpKind::Argument: {
    const model::Parameter &parameter = kernel.parameters[op.immediate];
    return parameter.isPointer ? 0 : parameter.isTile ? kTile : kExtent;
  }
  case OpKind::Special: return sourceOf(op.as<Special>());
  case OpKind::Load:
  case OpKind::Atomic: return transferLoad(value);
  case OpKind::Select: return origins[op[model::Role::Then]] | origins[op[model::Role::Otherwise]];
  case OpKind::Shuffle: return origins[op.value()];
  default: break;
  }
  unsigned sources = 0;
  for (const OpId operand : op.operands)
    sources |= origins[operand];
  if (isSearch(value) || (induction(value) != nullptr && runTimeLoops[kernel.blocks[op.block].loop]))
    sources |= kCounter;
  if (op.kind == OpKind::Add && op.width == 32 && (sources & kBlock) != 0 && (sources & kLane) != 0)
    sources |= kFlat;
  if (splitsFlatIndex(value))
    sources |= kSplit;
  return sources;
}

void Dataflow::propagate() {
  std::vector<OpId> pending(kernel.ops.size());
  std::iota(pending.rbegin(), pending.rend(), 0);
  while (!pending.empty()) {
    const OpId id = pending.back();
    pending.pop_back();
    const bool dropped = kernel.ops[id].block == kNone && !kernel.ops[id].operands.empty();
    const unsigned sources = dropped ? 0 : origins[id] | transfer(id);
    if (std::exchange(origins[id], sources) != sources)
      llvm::append_range(pending, uses[id]);
  }
}

} // namespace warpcheck::ranges
