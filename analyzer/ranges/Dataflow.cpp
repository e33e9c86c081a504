#include "analyzer/ranges/Dataflow.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using model::Space;
using model::Special;

namespace {

constexpr unsigned kMaxStepDepth = 12;

unsigned sourceOf(Special special) {
  if (special <= Special::ThreadZ || special == Special::Lane || special == Special::Warp)
    return kLane;
  const bool isBlockId = (special >= Special::BlockX && special <= Special::BlockZ) ||
                         (special >= Special::ClusterX && special <= Special::ClusterZ);
  return isBlockId ? kBlock : kTile;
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

bool Dataflow::isLoopVariable(OpId value) const {
  const Op &op = kernel.ops[value];
  if (op.kind != OpKind::Phi)
    return false;
  const uint32_t loop = kernel.blocks[op.block].loop;
  return loop != kNone && kernel.loops[loop].header == op.block;
}

const Induction *Dataflow::induction(OpId phi) const {
  const auto found = inductions.find(phi);
  return found == inductions.end() ? nullptr : &found->second;
}

uint32_t Dataflow::parameterRead(OpId load) const {
  const int object = pointsTo.objects(kernel.ops[load].operands[0]).find_first();
  return object >= 0 && kernel.objects[object].space == Space::Parameter && !readsGlobal(load) ? object
                                                                                               : kNone;
}

bool Dataflow::addressesGlobal(OpId access, OpId address) const {
  const Op &op = kernel.ops[access];
  switch (op.kind) {
  case OpKind::Load:
  case OpKind::Store:
  case OpKind::Atomic:
  case OpKind::Fill: return op.operands[0] == address && pointsTo.mayBeGlobal(address);
  case OpKind::Copy:
  case OpKind::AsyncCopy:
  case OpKind::BulkCopy:
    return (op.operands[0] == address || op.operands[1] == address) && pointsTo.mayBeGlobal(address);
  default: return false;
  }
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
  case OpKind::MulHighUnsigned: return kernel.ops[op.operands[1]].kind != OpKind::Constant;
  default: return false;
  }
}

void Dataflow::pairLoadsWithStores() {
  llvm::DenseMap<std::pair<int, unsigned>, OpId> lastStore; // by object and width
  for (const model::Block &block : kernel.blocks) {
    for (const OpId id : block.ops) {
      const Op &op = kernel.ops[id];
      const bool stores = op.kind == OpKind::Store && op.operands.size() == 2;
      if (!stores && op.kind != OpKind::Load)
        continue;
      const Op &value = stores ? kernel.ops[op.operands[1]] : op;
      const int object = pointsTo.objects(op.operands[0]).find_first();
      if (object < 0 || !isIndexSized(value) || value.kind == OpKind::Constant || readsGlobal(id))
        continue;
      if (stores) {
        lastStore[{object, value.width}] = id;
      } else if (const auto store = lastStore.find({object, value.width}); store != lastStore.end()) {
        feeding[id] = store->second;
        uses[kernel.ops[store->second].operands[1]].push_back(id);
      }
    }
  }
}

bool Dataflow::isInvariant(OpId value, const model::Loop &loop, unsigned depth) const {
  const Op &op = kernel.ops[value];
  if (op.block == kNone || !loop.contains(op.block))
    return true;
  const bool pure = op.kind < OpKind::Load || (op.kind == OpKind::Load && parameterRead(value) != kNone);
  return pure && op.kind != OpKind::Phi && depth < kMaxStepDepth &&
         llvm::all_of(op.operands, [&](OpId operand) { return isInvariant(operand, loop, depth + 1); });
}

/// Whether `value` is `phi` plus invariant addends, which go into `induction`.
bool Dataflow::findStep(OpId value, OpId phi, const model::Loop &loop, Induction &induction,
                        unsigned depth) const {
  if (value == phi)
    return true;
  const Op &op = kernel.ops[value];
  if (depth == kMaxStepDepth || op.operands.empty())
    return false;
  if ((isResize(op) && op.width >= 32) || (op.kind == OpKind::Phi && llvm::all_equal(op.operands)))
    return findStep(op.operands[0], phi, loop, induction, depth + 1);
  if (op.kind != OpKind::Add && op.kind != OpKind::Sub && op.kind != OpKind::PointerAdd)
    return false;
  const bool swapped = op.kind == OpKind::Add && isInvariant(op.operands[0], loop);
  const OpId addend = op.operands[swapped ? 0 : 1];
  induction.step.emplace_back(addend, op.kind == OpKind::PointerAdd ? op.immediate
                                      : op.kind == OpKind::Sub      ? -1
                                                                    : 1);
  return isInvariant(addend, loop) && findStep(op.operands[swapped ? 1 : 0], phi, loop, induction, depth + 1);
}

void Dataflow::findInductions() {
  for (const model::Loop &loop : kernel.loops) {
    const model::Block &header = kernel.blocks[loop.header];
    for (const OpId id : header.ops) {
      const Op &phi = kernel.ops[id];
      if (phi.kind != OpKind::Phi)
        break;
      llvm::SmallVector<OpId, 2> starts;
      llvm::SmallVector<OpId, 2> updates;
      for (const auto [from, value] : llvm::zip(header.predecessors, phi.operands))
        (loop.contains(from) ? updates : starts).push_back(value);
      if (starts.empty() || updates.empty() || !llvm::all_equal(starts) || !llvm::all_equal(updates))
        continue;
      if (Induction found{starts[0], updates[0]}; findStep(found.update, id, loop, found, 0))
        inductions[id] = std::move(found);
    }
  }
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
    return origins[kernel.ops[store].operands[1]];
  if (op.kind == OpKind::Load && parameterRead(load) != kNone)
    return kExtent;
  if (!readsGlobal(load))
    return 0;
  return op.kind == OpKind::Atomic || has(op.operands[0], kGrowing | kLane) ? kLoadedIndex : kExtent;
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
  case OpKind::Select: return origins[op.operands[1]] | origins[op.operands[2]];
  case OpKind::Shuffle: return origins[op.operands[1]];
  default: break;
  }
  unsigned sources = 0;
  for (const OpId operand : op.operands)
    sources |= origins[operand];
  if (induction(value) != nullptr && runTimeLoops[kernel.blocks[op.block].loop])
    sources |= kCounter;
  if (op.kind == OpKind::Add && op.width == 32 && (sources & kBlock) != 0 && (sources & kLane) != 0)
    sources |= kFlat;
  if (op.width == 32 && dividesAtRunTime(value) && has(op.operands[0], kFlat) && has(op.operands[1], kExtent))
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
