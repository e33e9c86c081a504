#include "analyzer/simt/exec/MemoryOrder.h"

namespace warpcheck::simt {

using model::Ordering;

namespace {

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
  blank.fill(std::make_shared<Clock>());
  trace.clocks.assign(warps.size(), std::make_shared<WarpClocks>(blank));
}

void MemoryOrder::acquireInLane(const Warp &warp, unsigned lane, const ClockRef &clock) {
  const ClockRef own = trace.clockOf(warp.thread(lane));
  if (lastAcquired.from == own && lastAcquired.with == clock) {
    setClocks(warp, laneBit(lane), lastAcquired.result);
    return;
  }
  acquire(warp, laneBit(lane), clock);
  lastAcquired = {own, clock, trace.clockOf(warp.thread(lane))};
}

void MemoryOrder::publish(const Warp &warp, LaneMask lanes, Clock &into) const {
  const Clock *last = nullptr;
  for (const unsigned lane : EachLane{lanes}) {
    if (const Clock *clock = trace.clockOf(warp.thread(lane)).get(); clock != last)
      into.join(*(last = clock));
    into.raise(warp.thread(lane), trace.now);
  }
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
      after = joined(own, clock);
    }
    (*clocks)[lane] = after;
  }
  trace.clocks[warp.index] = std::move(clocks);
}

void MemoryOrder::setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock) {
  auto clocks = std::make_shared<WarpClocks>(*trace.clocks[warp.index]);
  for (const unsigned lane : EachLane{lanes})
    (*clocks)[lane] = clock;
  trace.clocks[warp.index] = std::move(clocks);
}

void MemoryOrder::synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target) {
  const Op &op = kernel.ops[id];
  const bool strong = op.kind == OpKind::Atomic || op.isStrong();
  if (!strong || target.space != model::Space::Shared)
    return;
  const bool acquires = op.ordering == Ordering::Acquire || op.ordering == Ordering::AcquireRelease;
  const bool releases = op.ordering == Ordering::Release || op.ordering == Ordering::AcquireRelease;
  for (const unsigned lane : EachLane{target.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    if (!releases && !thread.fenced && flagClocks.empty())
      continue;
    budget.spend(1 + (threads.size() / 256));
    ClockRef &flag = flagClocks[target.address[lane]];
    if (op.kind != OpKind::Store && acquires)
      acquire(warp, laneBit(lane), flag);
    else if (op.kind != OpKind::Store)
      thread.observed = joined(thread.observed, flag);
    if (op.kind == OpKind::Load)
      continue;
    ClockRef released = thread.fenced;
    if (releases) {
      auto own = std::make_shared<Clock>();
      publish(warp, laneBit(lane), *own);
      released = std::move(own);
    }
    // A read-modify-write passes on what was released before it.
    flag = op.kind == OpKind::Atomic ? joined(flag, released) : released;
  }
}

void MemoryOrder::fence(const Warp &warp, const Strand &strand, OpId id) {
  const auto mode = kernel.ops[id].as<model::FenceMode>();
  if (mode == model::FenceMode::AsyncProxy) {
    for (const unsigned lane : EachLane{strand.lanes})
      proxyFences.emplace_back(Moment{id, warp.thread(lane), trace.now}, trace.clockOf(warp.thread(lane)));
    return;
  }
  budget.spend(kWarpSize);
  for (const unsigned lane : EachLane{strand.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    acquire(warp, laneBit(lane), std::exchange(thread.observed, nullptr));
    auto own = std::make_shared<Clock>();
    publish(warp, laneBit(lane), *own);
    thread.fenced = std::move(own);
  }
}

ClockRef MemoryOrder::proxyFencedFor(uint32_t thread) const {
  budget.spend(proxyFences.size() / 8);
  auto fenced = std::make_shared<Clock>();
  const Clock *last = nullptr;
  for (const auto &[moment, clock] : proxyFences) {
    if (!moment.isVisibleTo(thread, *trace.clockOf(thread)))
      continue;
    if (clock.get() != last)
      fenced->join(*(last = clock.get()));
    fenced->raise(moment.thread, moment.time);
  }
  return fenced;
}

} // namespace warpcheck::simt
