#include "analyzer/simt/exec/Barriers.h"

#include "analyzer/model/Induction.h"

#include <llvm/ADT/MapVector.h>

namespace warpcheck::simt {

using model::BarrierMode;

LaneMask Barriers::arrive(Warp &warp, const Strand &strand, OpId id) {
  llvm::SmallMapVector<int64_t, LaneMask, 1> lanesByName;
  for (const unsigned lane : EachLane{strand.lanes})
    lanesByName[choices.pin(warp, id, Role::Id, lane)] |= laneBit(lane);
  for (const auto &[name, lanes] : lanesByName) {
    Barrier &barrier = barriers[{warp.rank, name}];
    const Moment moment{id, warp.thread(firstLane(lanes)), trace.now};
    const int64_t given = choices.pin(warp, id, Role::Threads, firstLane(lanes));
    const int64_t expected = std::cmp_equal(given, scenario.threads()) ? 0 : given;
    const auto isGiven = [&](Role role) { return warps.operand(warp, id, role).isConstant(); };
    if (isGiven(Role::Id) && (name < 0 || name >= model::kBarriersPerBlock))
      ending.obey(observer.mismatched({Mismatch::Kind::NoSuchBarrier, moment, moment, name}));
    if (isGiven(Role::Threads) && given % kWarpSize != 0 && (expected != 0 || !scenario.setting.shapeAssumed))
      ending.obey(observer.mismatched({Mismatch::Kind::UnevenCount, moment, moment, given}));
    if (barrier.slot == kNone)
      barrier.slot = order.newSlot();
    if (barrier.arrivals.empty()) {
      barrier.expected = expected;
      barrier.clock = std::make_shared<Clock>();
    } else if (barrier.expected != expected) {
      ending.obey(
          observer.mismatched({Mismatch::Kind::OtherBarrier, barrier.arrivals.front().moment, moment}));
    }
    // Had the warps run in another order, this arrival would have counted towards the generation before.
    const Clock &clock = *trace.clockOf(moment.thread);
    if (expected != 0 && clock[barrier.slot] < barrier.generation)
      if (const auto unseen = llvm::find_if(
              barrier.previous, [&](Moment each) { return !each.isVisibleTo(moment.thread, clock); });
          unseen != barrier.previous.end())
        ending.obey(observer.mismatched({Mismatch::Kind::WrongCount, moment, *unseen, expected}));
    barrier.arrivals.push_back({warp.index, lanes, moment});
    order.publish(warp, lanes, *barrier.clock);
    barrier.partial[warp.index] |= lanes;
    // A whole-block barrier waits for its turn in the scheduler, by when the last lanes are parked.
    if (expected != 0)
      completeIfDue(warp.rank, barrier);
  }
  return kernel.ops[id].as<BarrierMode>() == BarrierMode::Arrive ? strand.lanes : 0;
}

bool Barriers::completeIfDue(uint32_t rank, Barrier &barrier) {
  if (barrier.arrivals.empty())
    return false;
  bool everyone = true;
  for (const Warp &warp : warps.of(rank)) {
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
  if (barrier.expected != 0 || !allWait || meet(rank, barrier))
    completeBarrier(barrier);
  return true;
}

void Barriers::reduceOverBarrier(const Barrier &barrier) {
  llvm::SmallVector<Term> votes;
  for (const Arrival &arrival : barrier.arrivals)
    if (plan.needsResult[arrival.moment.op])
      for (const unsigned lane : EachLane{arrival.lanes})
        votes.push_back(
            terms.ne(warps.operand(warps[arrival.warp], arrival.moment.op, Role::Value)[lane], {}));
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
    warps.write(warps[arrival.warp], arrival.moment.op, Lanes(result), arrival.lanes);
}

/// Lets the lanes that wait at the earliest place of the program pass as if they were all. Returns false if
/// they are.
bool Barriers::releaseStragglers(Barrier &barrier) {
  const auto placeOf = [&](const Arrival &arrival) {
    const Op &op = kernel.ops[arrival.moment.op];
    std::vector<std::pair<BlockId, size_t>> place;
    for (const uint32_t loop : model::loopsAround(kernel, op.block))
      place.emplace_back(kernel.loops[loop].header,
                         warps[arrival.warp].loops[loop].iteration[firstLane(arrival.lanes)]);
    const std::vector<OpId> &ops = kernel.blocks[op.block].ops;
    place.emplace_back(op.block, llvm::find(ops, arrival.moment.op) - ops.begin());
    return place;
  };
  const auto earliest = placeOf(*std::ranges::min_element(barrier.arrivals, {}, placeOf));
  const auto isBehind = [&](const Arrival &arrival) { return placeOf(arrival) == earliest; };
  if (llvm::all_of(barrier.arrivals, isBehind))
    return false;
  Barrier own;
  own.slot = barrier.slot;
  own.clock = std::make_shared<Clock>();
  llvm::copy_if(barrier.arrivals, std::back_inserter(own.arrivals), isBehind);
  std::erase_if(barrier.arrivals, isBehind);
  for (const Arrival &arrival : own.arrivals) {
    order.publish(warps[arrival.warp], arrival.lanes, *own.clock);
    barrier.partial[arrival.warp] &= ~arrival.lanes;
  }
  completeBarrier(own);
  return true;
}

/// The whole block is at this barrier. Returns whether all pass it.
bool Barriers::meet(uint32_t rank, Barrier &barrier) {
  // Numbered barriers are meant to be met from different places.
  if (&barrier == &barriers[{rank, 0}]) {
    const Ruling ruling = observer.blockMet(warps, rank, barrier.arrivals);
    if (ruling == Ruling::Stop)
      ending.set(End::AtFault);
    for (Warp &warp : warps.of(rank))
      warp.exitedSinceBarrier = 0;
    if (ruling == Ruling::Regroup && releaseStragglers(barrier))
      return false;
  }
  // What a thread did before it exited is done when the others pass.
  barrier.clock->join(trace.departures[rank].seen);
  // Other blocks, and the fences that the async proxy needs, are not settled by this barrier.
  if (!plan.spansCluster && !plan.usesAsyncProxy) {
    observer.intervalEnded();
    forgetOrderedAccesses(*barrier.clock);
  }
  trace.blockBarriers.push_back(++trace.now);
  accesses.startInterval();
  return true;
}

void Barriers::completeBarrier(Barrier &barrier) {
  reduceOverBarrier(barrier);
  barrier.clock->raise(barrier.slot, ++barrier.generation);
  barrier.previous.clear();
  for (const Arrival &arrival : barrier.arrivals) {
    barrier.previous.push_back(arrival.moment);
    if (kernel.ops[arrival.moment.op].as<BarrierMode>() == BarrierMode::Arrive)
      continue;
    order.setClocks(warps[arrival.warp], arrival.lanes, barrier.clock);
    warps[arrival.warp].released |= arrival.lanes;
  }
  barrier.arrivals.clear();
  barrier.partial.clear();
  barrier.counted = 0;
  ++completed;
}

/// Keeps only the copies that are still in flight.
void Barriers::forgetOrderedAccesses(const Clock &everyone) {
  std::erase_if(trace.accesses, [&](Access &access) {
    if (access.completion == Completion::Immediate)
      return true;
    for (const unsigned lane : EachLane{access.lanes})
      if (trace.isOver(access, lane, kNone, everyone, trace.now))
        access.lanes &= ~laneBit(lane);
    return access.lanes == 0;
  });
}

bool Barriers::completeDue() {
  bool any = false;
  for (auto &[key, barrier] : barriers)
    any |= !ending && completeIfDue(key.first, barrier);
  return any;
}

bool Barriers::completeOneThatLacksOnlyExited() {
  for (auto &[key, barrier] : barriers) {
    size_t waiting = 0;
    for (const Arrival &arrival : barrier.arrivals)
      if (kernel.ops[arrival.moment.op].as<BarrierMode>() != BarrierMode::Arrive)
        waiting += std::popcount(arrival.lanes);
    size_t live = 0;
    for (const Warp &warp : warps.of(key.first))
      live += std::popcount(warp.live);
    if (waiting != 0 && waiting == live && std::cmp_less_equal(barrier.expected, trace.threadsPerBlock)) {
      completeBarrier(barrier);
      return true;
    }
  }
  return false;
}

} // namespace warpcheck::simt
