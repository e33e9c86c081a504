#include "analyzer/pairs/shared/Outline.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace warpcheck::proof {
namespace {

using model::Op;
using model::OpKind;

/// Nothing for an operation that is no event, or only an access.
std::optional<Event::Kind> synchronizationOf(const Op &op) {
  using enum Event::Kind;
  if (op.kind == OpKind::Barrier)
    return op.as<model::BarrierMode>() == model::BarrierMode::Arrive ? Foreign : Meeting;
  if (op.kind == OpKind::WholeWarp || op.is(model::kWarpCollective))
    return Meeting;
  if (op.kind == OpKind::AsyncCommit || op.kind == OpKind::AsyncWait)
    return op.as<model::CopyGroup>() != model::CopyGroup::Ordinary ? Foreign
           : op.kind == OpKind::AsyncCommit                        ? Commit
                                                                   : Wait;
  if ((op.is(model::kSynchronizes) && op.kind != OpKind::ActiveMask) || op.kind == OpKind::MapToRank ||
      op.kind == OpKind::Unmodelled)
    return Foreign;
  return std::nullopt;
}

/// The blocks from which one of `targets` can be reached, those included.
llvm::BitVector leadingTo(const model::Kernel &kernel, llvm::function_ref<bool(BlockId)> isTarget) {
  llvm::BitVector found(kernel.blocks.size());
  llvm::SmallVector<BlockId> work(
      llvm::make_filter_range(llvm::seq<BlockId>(kernel.blocks.size()), isTarget));
  while (!work.empty())
    if (const BlockId block = work.pop_back_val(); !found[block]) {
      found.set(block);
      llvm::append_range(work, kernel.blocks[block].predecessors);
    }
  return found;
}

} // namespace

Outline::Outline(const model::Kernel &kernel, const model::PointsTo &pointsTo)
    : kernel(kernel), pointsTo(pointsTo), events(kernel.blocks.size()), assertions(kernel.blocks.size()),
      written(kernel.objects.size()) {
  for (const model::Block &block : kernel.blocks) {
    mayTrap |= block.traps;
    for (const OpId id : block.ops)
      survey(id);
  }
  findDepartures();
}

void Outline::survey(OpId id) {
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::Assume) {
    assertions[op.block].push_back(op.condition());
    mayTrap = true;
  }
  if (op.is(model::kWrites))
    for (const unsigned object : pointsTo.objects(op.address()).set_bits())
      written.set(object);
  if (const std::optional<Event::Kind> kind = synchronizationOf(op)) {
    events[op.block].push_back({*kind, id});
    return;
  }
  for (const model::Role role : {model::Role::Source, model::Role::Address})
    if (op.has(role) && pointsTo.mayBeIn(op[role], model::Space::Shared))
      events[op.block].push_back(
          {Event::Kind::Access, id, op[role], role == model::Role::Address && op.is(model::kWrites)});
}

/// A thread that goes round a barrier and joins the others' work again has not returned early.
void Outline::findDepartures() {
  const llvm::BitVector busy = leadingTo(kernel, [&](BlockId block) { return !events[block].empty(); });
  const llvm::BitVector works = leadingTo(kernel, [&](BlockId block) {
    return kernel.blocks[block].loop != kNone || llvm::any_of(kernel.blocks[block].ops, [&](OpId id) {
             return kernel.ops[id].is(model::kWrites) && pointsTo.mayBeGlobal(kernel.ops[id].address());
           });
  });
  for (const auto [from, block] : llvm::enumerate(kernel.blocks)) {
    const BlockId join = block.postDominator;
    for (const BlockId to : block.successors)
      if (block.successors.size() == 2 && busy[from] && !busy[to] &&
          (!works[to] || join == kNone || !works[join]))
        departures.emplace_back(from, to);
  }
}

uint32_t Outline::loopWithin(uint32_t level, BlockId block) const {
  uint32_t inner = kNone;
  for (uint32_t loop = kernel.blocks[block].loop; loop != level; loop = kernel.loops[loop].parent)
    inner = loop;
  return inner;
}

llvm::SmallVector<BlockId> Outline::nodesOf(uint32_t level) const {
  llvm::SmallVector<BlockId> nodes;
  const size_t end = level == kNone ? kernel.blocks.size() : kernel.loops[level].last + 1;
  for (BlockId node = level == kNone ? 0 : kernel.loops[level].header; node < end;) {
    nodes.push_back(node);
    const uint32_t inner = loopWithin(level, node);
    node = (inner == kNone ? node : kernel.loops[inner].last) + 1;
  }
  return nodes;
}

BlockId Outline::twinOf(BlockId node, uint32_t level) const {
  BlockId above = kernel.blocks[node].dominator;
  if (const uint32_t inner = loopWithin(level, above); inner != kNone)
    above = kernel.loops[inner].header;
  llvm::BitVector reached(node - above + 1);
  reached.set(0);
  for (BlockId block = above; block < node; ++block) {
    if (!reached[block - above])
      continue;
    if (kernel.blocks[block].successors.empty())
      return kNone;
    for (const BlockId next : kernel.blocks[block].successors) {
      if (next > node || next < above || (level != kNone && next == kernel.loops[level].header))
        return kNone;
      reached.set(next - above);
    }
  }
  return above;
}

bool Outline::anyEvent(uint32_t loop, llvm::function_ref<bool(const Event &)> holds) const {
  return llvm::any_of(llvm::seq_inclusive(kernel.loops[loop].header, kernel.loops[loop].last),
                      [&](BlockId block) { return llvm::any_of(events[block], holds); });
}

bool Outline::hasEvents(uint32_t loop) const {
  return anyEvent(loop, [](const Event &) { return true; });
}

bool Outline::hasEvent(uint32_t loop, Event::Kind kind) const {
  return anyEvent(loop, [&](const Event &event) { return event.kind == kind; });
}

bool Outline::orders(uint32_t loop) const {
  return anyEvent(loop, [&](const Event &event) { return kernel.ops[event.op].is(model::kOrders); });
}

bool Outline::mayLieElsewhere(OpId sharedPointer) const {
  return pointsTo.mayBeGlobal(sharedPointer) ||
         llvm::any_of(pointsTo.objects(sharedPointer).set_bits(),
                      [&](unsigned object) { return kernel.objects[object].space != model::Space::Shared; });
}

bool Outline::testsFirst(uint32_t loop) const {
  const model::Loop &extent = kernel.loops[loop];
  return events[extent.header].empty() && llvm::any_of(kernel.blocks[extent.header].successors,
                                                       [&](BlockId next) { return !extent.contains(next); });
}

} // namespace warpcheck::proof
