#include "analyzer/simt/exec/MemoryOrder.h"

namespace warpcheck::simt {

using model::Ordering;

namespace {

bool does(const model::Op &op, Ordering direction) {
  return op.ordering == direction || op.ordering == Ordering::AcquireRelease;
}

ClockRef joined(const ClockRef &a, const ClockRef &b) {
  if (!a || !b || a == b)
    return a ? a : b;
  auto result = std::make_shared<Clock>(*a);
  result->join(*b);
  return result;
}

} // namespace

MemoryOrder::MemoryOrder(const RunPart &run)
    : RunPart(run), threads(warps.size() * kWarpSize), nextSlot(threads.size()) {
  WarpClocks blank;
  blank.fill(std::make_shared<Clock>(plan.hasWeakEdges));
  trace.clocks.assign(warps.size(), std::make_shared<WarpClocks>(blank));
}

ClockRef MemoryOrder::joinShared(const ClockRef &from, const ClockRef &with, Release how) {
  for (size_t back = 1; back <= std::min(joins, recentJoins.size()); ++back)
    if (const Join &known = recentJoins[(joins - back) % recentJoins.size()];
        known.with == with && known.how == how && (known.from == from || known.result == from))
      return known.result;
  auto result = std::make_shared<Clock>(*from);
  result->join(*with, how);
  recentJoins[joins++ % recentJoins.size()] = {from, with, result, how};
  return result;
}

void MemoryOrder::acquireInLane(const Warp &warp, unsigned lane, const ClockRef &clock) {
  setClocks(warp, laneBit(lane), joinShared(trace.clockOf(warp.thread(lane)), clock, Release::Full));
}

void MemoryOrder::observeInLane(const Warp &warp, unsigned lane, const ClockRef &clock) {
  ClockRef &observed = threads[warp.thread(lane)].observed;
  observed = observed ? joinShared(observed, clock, Release::Full) : clock;
  setClocks(warp, laneBit(lane), joinShared(trace.clockOf(warp.thread(lane)), clock, Release::Passed));
}

void MemoryOrder::publish(const Warp &warp, LaneMask lanes, Clock &into, Release how) const {
  const Clock *last = nullptr;
  for (const unsigned lane : EachLane{lanes}) {
    if (const Clock *clock = trace.clockOf(warp.thread(lane)).get(); clock != last)
      into.join(*(last = clock), how);
    into.raiseThread(warp.thread(lane), trace.now, how);
  }
}

void MemoryOrder::publishFenced(const Warp &warp, LaneMask lanes, Clock &into, bool toOtherBlocks) const {
  const auto add = [&](Fenced ThreadState::*which, Release how) {
    const Clock *last = nullptr;
    for (const unsigned lane : EachLane{lanes}) {
      const Fenced &fenced = threads[warp.thread(lane)].*which;
      if (!fenced.clock)
        continue;
      if (fenced.clock.get() != last)
        into.join(*(last = fenced.clock.get()), how);
      // Libraries initialize a last mbarrier after their fence, long before its first use.
      const bool coversLater = how == Release::Passed && threads[warp.thread(lane)].fencesInits;
      into.raiseThread(warp.thread(lane), coversLater ? trace.now : fenced.time, how);
    }
  };
  add(&ThreadState::passed, Release::Passed);
  add(toOtherBlocks ? &ThreadState::forCluster : &ThreadState::forBlock, Release::Full);
}

void MemoryOrder::acquire(const Warp &warp, LaneMask lanes, const ClockRef &clock) {
  if (!clock || lanes == 0)
    return;
  auto clocks = std::make_shared<WarpClocks>(*trace.clocks[warp.index]);
  ClockRef before;
  ClockRef after;
  for (const unsigned lane : EachLane{lanes}) {
    if (ClockRef &own = (*clocks)[lane]; own != before) {
      before = own;
      after = joinShared(own, clock, Release::Full);
    }
    (*clocks)[lane] = after;
  }
  trace.clocks[warp.index] = std::move(clocks);
}

void MemoryOrder::setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock) {
  // Lanes come one by one from a wait, and nothing has kept the table of the one before.
  const std::shared_ptr<const WarpClocks> &known = trace.clocks[warp.index];
  auto clocks = known.use_count() == 1 ? std::const_pointer_cast<WarpClocks>(known)
                                       : std::make_shared<WarpClocks>(*known);
  for (const unsigned lane : EachLane{lanes})
    (*clocks)[lane] = clock;
  trace.clocks[warp.index] = std::move(clocks);
}

void MemoryOrder::synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target) {
  const Op &op = kernel.ops[id];
  const bool strong = op.kind == OpKind::Atomic || op.isStrong();
  if (!strong || target.space != model::Space::Shared)
    return;
  const bool acquires = does(op, Ordering::Acquire);
  const bool releases = does(op, Ordering::Release);
  for (const unsigned lane : EachLane{target.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    if (!releases && !thread.forBlock.clock && flagClocks.empty())
      continue;
    budget.spend(1 + (threads.size() / 256));
    ClockRef &flag = flagClocks[target.address[lane]];
    if (op.kind != OpKind::Store && acquires)
      acquire(warp, laneBit(lane), flag);
    else if (op.kind != OpKind::Store)
      thread.observed = joined(thread.observed, flag);
    if (op.kind == OpKind::Load)
      continue;
    const bool isRemote = AddressMap::rankOf(target.address[lane].offset) != warp.rank;
    auto released = std::make_shared<Clock>();
    publishFenced(warp, laneBit(lane), *released, isRemote);
    if (releases)
      publish(warp, laneBit(lane), *released,
              isRemote && op.scope == model::Scope::Block ? Release::Passed : Release::Full);
    // A read-modify-write passes on what was released before it.
    flag = op.kind == OpKind::Atomic ? joined(flag, released) : released;
  }
}

void MemoryOrder::fence(const Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const auto mode = op.as<model::FenceMode>();
  if (mode == model::FenceMode::AsyncProxy || mode == model::FenceMode::AfterThreadSync)
    trace.fences[warp.index].push_back({mode, strand.lanes, trace.now, trace.clocks[warp.index]});
  if (mode != model::FenceMode::Memory && mode != model::FenceMode::MbarrierInit)
    return;
  budget.spend(kWarpSize);
  for (const unsigned lane : EachLane{strand.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    if (does(op, Ordering::Acquire))
      acquire(warp, laneBit(lane), std::exchange(thread.observed, nullptr));
    if (!does(op, Ordering::Release))
      continue;
    thread.passed = {trace.clockOf(warp.thread(lane)), trace.now};
    thread.fencesInits |= mode == model::FenceMode::MbarrierInit;
    if (mode == model::FenceMode::Memory)
      thread.forBlock = thread.passed;
    if (mode == model::FenceMode::Memory && op.scope != model::Scope::Block)
      thread.forCluster = thread.passed;
  }
}

} // namespace warpcheck::simt
