#include "analyzer/ranges/Dataflow.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using model::Space;
using model::Special;

namespace {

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

bool isIndexSized(const Op &op) { return op.width >= 32 && !op.has(model::kFloat); }

} // namespace

Dataflow::Dataflow(const model::Kernel &kernel)
    : kernel(kernel), pointsTo(kernel), uses(kernel.ops.size()), origins(kernel.ops.size()),
      runTimeLoops(kernel.loops.size()) {
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      for (const OpId operand : kernel.ops[id].operands)
        uses[operand].push_back(id);
  pairLoadsWithStores();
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

uint32_t Dataflow::parameterRead(OpId load) const {
  const int object = pointsTo.objects(kernel.ops[load].address()).find_first();
  return object >= 0 && kernel.objects[object].space == Space::Parameter && !readsGlobal(load) ? object
                                                                                               : kNone;
}

bool Dataflow::addressesGlobal(OpId access, OpId address) const {
  const Op &op = kernel.ops[access];
  return op.kind != OpKind::AsyncStore && llvm::is_contained(op.accessedPointers(), address) &&
         pointsTo.mayBeGlobal(address);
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

void Dataflow::pairLoadsWithStores() {
  llvm::DenseMap<std::pair<int, unsigned>, OpId> lastStore; // by object and width
  for (const model::Block &block : kernel.blocks) {
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      const bool stores = op.kind == OpKind::Store && op.has(model::Role::Value);
      if (!stores && op.kind != OpKind::Load)
        continue;
      const Op &value = stores ? kernel.ops[op.value()] : op;
      const int object = pointsTo.objects(op.address()).find_first();
      if (object < 0 || !isIndexSized(value) || value.kind == OpKind::Constant || readsGlobal(id))
        continue;
      if (stores) {
        lastStore[{object, value.width}] = id;
      } else if (const auto store = lastStore.find({object, value.width}); store != lastStore.end()) {
        feeding[id] = store->second;
        uses[kernel.ops[store->second].value()].push_back(id);
      }
    }
  }
}

void Dataflow::findInductions() {
  const auto readsArgument = [&](OpId load) { return parameterRead(load) != kNone; };
  for (const model::Loop &loop : kernel.loops)
    for (const OpId id : kernel.blocks[loop.header].ops)
      if (std::optional<Induction> found = model::inductionOf(kernel, id, readsArgument))
        inductions[id] = *std::move(found);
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
    return kExtent;
  if (!readsGlobal(load))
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
  if (induction(value) != nullptr && runTimeLoops[kernel.blocks[op.block].loop])
    sources |= kCounter;
  if (op.kind == OpKind::Add && op.width == 32 && (sources & kBlock) != 0 && (sources & kLane) != 0)
    sources |= kFlat;
  if (op.width == 32 && dividesAtRunTime(value) && has(op.left(), kFlat) && has(op.right(), kExtent))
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
