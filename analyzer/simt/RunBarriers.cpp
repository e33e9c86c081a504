// Block, named and cluster barriers.
#include "analyzer/simt/Run.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {

using model::BarrierMode;

llvm::MutableArrayRef<Warp> Run::warpsOf(uint32_t rank) {
  const size_t count = trace.threadsPerBlock / kWarpSize;
  return llvm::MutableArrayRef(warps).slice(rank * count, count);
}

LaneMask Run::arriveAtBarrier(Warp &warp, const Strand &strand, OpId id) {
  context.hazards.executed.set(id);
  llvm::SmallMapVector<int64_t, LaneMask, 1> lanesByName;
  for (const unsigned lane : EachLane{strand.lanes})
    lanesByName[pin(warp, id, 0, lane)] |= laneBit(lane);
  for (const auto &[name, lanes] : lanesByName) {
    Barrier &barrier = barriers[{warp.rank, name}];
    const Moment moment{id, warp.thread(firstLane(lanes)), now};
    const int64_t given = pin(warp, id, 1, firstLane(lanes));
    const int64_t expected = std::cmp_equal(given, context.scenario.threads()) ? 0 : given;
    if (barrier.slot == kNone)
      barrier.slot = nextClockSlot++;
    if (barrier.arrivals.empty()) {
      barrier.expected = expected;
      barrier.clock = std::make_shared<Clock>();
    } else if (barrier.expected != expected) {
      reportDivergence(Divergence::Kind::OtherBarrier, barrier.arrivals.front().moment, moment);
    }
    // Had the warps run in another order, this arrival would have counted towards the generation before.
    const Clock &clock = *trace.clockOf(moment.thread);
    if (expected != 0 && clock[barrier.slot] < barrier.generation)
      if (const auto unseen = llvm::find_if(
              barrier.previous, [&](Moment each) { return !each.isVisibleTo(moment.thread, clock); });
          unseen != barrier.previous.end())
        reportDivergence(Divergence::Kind::WrongCount, moment, *unseen, expected);
    barrier.arrivals.push_back({warp.index, lanes, moment});
    publish(warp, lanes, *barrier.clock);
    barrier.partial[warp.index] |= lanes;
    // A whole-block barrier waits for its turn in the scheduler, by when the last lanes are parked.
    if (expected != 0)
      completeIfDue(warp.rank, barrier);
  }
  return kernel.ops[id].as<BarrierMode>() == BarrierMode::Arrive ? strand.lanes : 0;
}

bool Run::completeIfDue(uint32_t rank, Barrier &barrier) {
  if (barrier.arrivals.empty())
    return false;
  bool everyone = true;
  for (const Warp &warp : warpsOf(rank)) {
    const auto arrived = barrier.partial.find(warp.index);
    const bool whole = arrived != barrier.partial.end() && (warp.live & ~arrived->second) == 0;
    everyone &= whole || warp.live == 0;
    // Hardware counts a warp as 32 threads once all its live lanes are there.
    if (whole && barrier.expected != 0) {
      barrier.counted += kWarpSize;
      barrier.partial.erase(arrived);
    }
  }
  if (barrier.expected == 0 ? !everyone : barrier.counted < barrier.expected)
    return false;
  const bool allWait = llvm::none_of(barrier.arrivals, [&](const Arrival &arrival) {
    return kernel.ops[arrival.moment.op].as<BarrierMode>() == BarrierMode::Arrive;
  });
  completeBarrier(rank, barrier, barrier.expected == 0 && allWait);
  return true;
}

void Run::reduceOverBarrier(const Barrier &barrier) {
  llvm::SmallVector<Term> votes;
  for (const Arrival &arrival : barrier.arrivals)
    if (plan.needsResult[arrival.moment.op])
      for (const unsigned lane : EachLane{arrival.lanes})
        votes.push_back(terms.ne(operand(warps[arrival.warp], arrival.moment.op, 2)[lane], {}));
  if (votes.empty())
    return;
  Term result;
  const auto mode = kernel.ops[barrier.arrivals.front().moment.op].as<BarrierMode>();
  if (mode == BarrierMode::Count)
    for (const Term vote : votes)
      result = machine.bounded(terms.add(result, vote));
  else
    result = mode == BarrierMode::And ? terms.all(votes) : terms.any(votes);
  for (const Arrival &arrival : barrier.arrivals)
    write(warps[arrival.warp], arrival.moment.op, Lanes(result), arrival.lanes);
}

void Run::completeBarrier(uint32_t rank, Barrier &barrier, bool wholeBlock) {
  if (wholeBlock) {
    checkArrivals(rank, barrier);
    // What a thread did before it exited is done when the others pass.
    barrier.clock->join(departures[rank].seen);
    // Other blocks, and the fences that bulk copies need, are not settled by this barrier.
    if (!plan.spansCluster && !plan.hasBulkCopies) {
      checkAccesses();
      forgetOrderedAccesses(*barrier.clock);
    }
    trace.blockBarriers.push_back(++now);
    memory.startInterval();
  }
  reduceOverBarrier(barrier);
  barrier.clock->raise(barrier.slot, ++barrier.generation);
  barrier.previous.clear();
  for (const Arrival &arrival : barrier.arrivals) {
    barrier.previous.push_back(arrival.moment);
    if (kernel.ops[arrival.moment.op].as<BarrierMode>() == BarrierMode::Arrive)
      continue;
    setClocks(warps[arrival.warp], arrival.lanes, barrier.clock);
    warps[arrival.warp].released |= arrival.lanes;
  }
  barrier.arrivals.clear();
  barrier.partial.clear();
  barrier.counted = 0;
  idleRounds = 0;
}

/// Keeps only the copies that are still in flight.
void Run::forgetOrderedAccesses(const Clock &everyone) {
  std::erase_if(trace.accesses, [&](Access &access) {
    if (access.completion == Completion::Immediate)
      return true;
    for (const unsigned lane : EachLane{access.lanes})
      if (trace.isOver(access, lane, kNone, everyone, now))
        access.lanes &= ~laneBit(lane);
    return access.lanes == 0;
  });
}

void Run::arriveAtCluster(Warp &warp, const Strand &strand, OpId id) {
  const uint32_t phase = threads[warp.thread(firstLane(strand.lanes))].clusterArrivals;
  if (clusterPhases.size() <= phase)
    clusterPhases.resize(phase + 1);
  Clock &clock = *clusterPhases[phase].clock;
  const bool relaxed = kernel.ops[id].ordering == model::Ordering::Relaxed;
  if (!relaxed)
    publish(warp, strand.lanes, clock);
  for (const unsigned lane : EachLane{strand.lanes}) {
    ThreadState &thread = threads[warp.thread(lane)];
    ++thread.clusterArrivals;
    clock.raise(warp.thread(lane), 1); // shows at least that the block has started
    if (relaxed && thread.fenced)
      clock.join(*thread.fenced);
    // It orders no memory, but no block can leave before it.
    clusterPhases[phase].progress.raise(warp.thread(lane), now);
  }
}

LaneMask Run::passCluster(Warp &warp, LaneMask lanes) {
  const uint32_t arrivals = threads[warp.thread(firstLane(lanes))].clusterArrivals;
  if (arrivals == 0)
    return 0;
  ClusterPhase &phase = clusterPhases[arrivals - 1];
  if (!phase.complete) {
    for (const Warp &other : warps)
      for (const unsigned lane : EachLane{other.live})
        if (threads[other.thread(lane)].clusterArrivals < arrivals)
          return 0;
    phase.complete = true;
    for (const Departure &departure : departures)
      phase.clock->join(departure.seen);
  }
  acquire(warp, lanes, phase.clock);
  departures[warp.rank].outlasts.join(phase.progress);
  return lanes;
}

} // namespace warpcheck::simt
