// Clocks, fences, and release and acquire through shared flags.
#include "analyzer/simt/Run.h"

namespace warpcheck::simt {

using model::OpKind;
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

/// Adds to `into` all that these lanes have done and seen.
void Run::publish(const Warp &warp, LaneMask lanes, Clock &into) const {
  const Clock *last = nullptr;
  for (const unsigned lane : EachLane{lanes}) {
    if (const Clock *clock = trace.clockOf(warp.thread(lane)).get(); clock != last)
      into.join(*(last = clock));
    into.raise(warp.thread(lane), now);
  }
}

void Run::acquire(const Warp &warp, LaneMask lanes, const ClockRef &clock) {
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

/// For a `clock` that the lanes have just been published into.
void Run::setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock) {
  auto clocks = std::make_shared<WarpClocks>(*trace.clocks[warp.index]);
  for (const unsigned lane : EachLane{lanes})
    (*clocks)[lane] = clock;
  trace.clocks[warp.index] = std::move(clocks);
}

void Run::synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target) {
  const Op &op = kernel.ops[id];
  const bool strong = op.kind == OpKind::Atomic || op.ordering != Ordering::Plain || op.has(model::kVolatile);
  if (!strong || !isIn(target, model::Space::Shared))
    return;
  const bool acquires = op.ordering == Ordering::Acquire || op.ordering == Ordering::AcquireRelease;
  const bool releases = op.ordering == Ordering::Release || op.ordering == Ordering::AcquireRelease;
  for (const unsigned lane : EachLane{target.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    if (!releases && !thread.fenced && flagClocks.empty())
      continue;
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

void Run::fence(const Warp &warp, const Strand &strand, OpId id) {
  const auto mode = kernel.ops[id].as<model::FenceMode>();
  if (mode == model::FenceMode::AsyncProxy) {
    for (const unsigned lane : EachLane{strand.lanes})
      proxyFences.emplace_back(Moment{id, warp.thread(lane), now}, trace.clockOf(warp.thread(lane)));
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

ClockRef Run::proxyFencedFor(uint32_t thread) const {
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
