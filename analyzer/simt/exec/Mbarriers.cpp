#include "analyzer/simt/exec/Mbarriers.h"

namespace warpcheck::simt {

using model::Ordering;

Mbarrier *Mbarriers::at(int64_t address) {
  const auto found = barriers.find(address);
  return found == barriers.end() ? nullptr : found->second.get();
}

Mbarrier::Bytes Mbarriers::expectedIn(uint32_t slot, uint32_t phase) const {
  for (const auto &[address, barrier] : barriers)
    if (barrier->slot == slot)
      return barrier->expectedIn(phase);
  return std::nullopt;
}

llvm::SmallVector<std::optional<unsigned>, 1> Mbarriers::ranksOf(const Warp &warp, OpId id, unsigned lane) {
  const int64_t mask = kernel.ops[id].has(Role::Mask) ? choices.pin(warp, id, Role::Mask, lane) : 0;
  llvm::SmallVector<std::optional<unsigned>, 1> ranks;
  for (const unsigned rank :
       EachLane{static_cast<LaneMask>(mask) &
                llvm::maskTrailingOnes<LaneMask>(mask < 0 ? scenario.blocks() : AddressMap::kMostRanks)})
    ranks.emplace_back(rank);
  if (ranks.empty())
    ranks.emplace_back();
  return ranks;
}

Mbarrier::Actor Mbarriers::startUse(Moment moment, int64_t address) {
  if (AddressMap::rankOf(address) != moment.thread / trace.threadsPerBlock)
    trace.remoteUses.emplace_back(moment, address);
  if (const auto write = trace.mbarrierWrites.find(address);
      write != trace.mbarrierWrites.end() && write->second.happened())
    ending.obey(
        observer.violated({Fault::MbarrierOverwritten, std::exchange(write->second, {}), {moment}}, address));
  return {moment, trace.clockOf(moment.thread)};
}

void Mbarriers::reportViolations(int64_t address) {
  for (Mbarrier &barrier = *at(address); barrier.reported < barrier.violations.size();)
    ending.obey(observer.violated(barrier.violations[barrier.reported++], address));
}

std::optional<Term> Mbarriers::operate(const Warp &warp, OpId id, unsigned lane, bool forcing) {
  const OpKind kind = kernel.ops[id].kind;
  const int64_t address = choices.pin(warp, id, Role::Mbarrier, lane);
  if (kind == OpKind::TensorCommit)
    return commit(warp, id, lane, address) ? std::optional(Term{}) : std::nullopt;
  std::optional<Term> result = Term{};
  if (kind == OpKind::MbarrierInit) {
    barriers[address] = std::make_unique<Mbarrier>(order.newSlot(), choices.pin(warp, id, Role::Count, lane),
                                                   Moment{id, warp.thread(lane), trace.now});
    trace.mbarrierWrites[address] = {};
  } else if (!at(address)) {
    return std::nullopt;
  } else {
    result = kind == OpKind::MbarrierWait ? wait(warp, id, lane, address, forcing)
                                          : change(warp, id, lane, address);
  }
  reportViolations(address);
  return result;
}

/// A count that the host hands over goes with its tensor maps, so any one value of it would be wrong.
Mbarrier::Bytes Mbarriers::bytesOf(const Warp &warp, OpId id, unsigned lane) {
  if (!plan.hasTensorCopies || warps.operand(warp, id, Role::Bytes)[lane].isConstant())
    return choices.pin(warp, id, Role::Bytes, lane);
  ledger.record(Reason::BytesUncounted, kernel.ops[id].site);
  return std::nullopt;
}

Term Mbarriers::change(const Warp &warp, OpId id, unsigned lane, int64_t address) {
  const Op &op = kernel.ops[id];
  if (op.kind == OpKind::MbarrierArrive)
    return Term::constant(arrive(warp, id, lane, address));
  Mbarrier &barrier = *at(address);
  const Mbarrier::Actor actor = startUse({id, warp.thread(lane), trace.now}, address);
  if (op.kind == OpKind::MbarrierInvalidate) {
    barrier.invalidate(actor);
    trace.mbarrierWrites.erase(address);
  } else if (op.kind == OpKind::AsyncArrive) {
    trace.landings[actor.moment.thread].push_back(
        {Completion::CopyGroup, trace.now, barrier.slot, barrier.arrive(actor, op.mode, 0, false) + 1});
  } else if (const Mbarrier::Bytes bytes = bytesOf(warp, id, lane); !bytes || *bytes > 0) {
    barrier.expect(actor, bytes);
  } else if (*bytes < 0) {
    barrier.deliver(actor, -*bytes);
  }
  return {};
}

uint32_t Mbarriers::arrive(const Warp &warp, OpId id, unsigned lane, int64_t address) {
  const Op &op = kernel.ops[id];
  Mbarrier &barrier = *at(address);
  Mbarrier::Actor actor = startUse({id, warp.thread(lane), trace.now}, address);
  if (const bool isRemote = AddressMap::rankOf(address) != warp.rank;
      op.ordering == Ordering::Relaxed || (isRemote && op.scope == model::Scope::Block)) {
    actor.release = Release::Passed;
    order.publishFenced(warp, laneBit(lane), barrier.openRelease(), isRemote);
  }
  const uint32_t phase =
      barrier.arrive(actor, choices.pin(warp, id, Role::Count, lane), bytesOf(warp, id, lane), op.mode == 1);
  if (op.has(model::kMustNotComplete) && barrier.completed() > phase)
    ending.obey(observer.violated({Fault::MustNotComplete, actor.moment}, address));
  return phase;
}

bool Mbarriers::commit(const Warp &warp, OpId id, unsigned lane, int64_t address) {
  llvm::SmallVector<int64_t, 2> places;
  for (const std::optional<unsigned> rank : ranksOf(warp, id, lane))
    places.push_back(rank ? AddressMap::inRank(address, *rank) : address);
  if (!llvm::all_of(places, [&](int64_t place) { return at(place) != nullptr; }))
    return false;
  for (const int64_t place : places) {
    Mbarrier &barrier = *at(place);
    const uint32_t phase = barrier.arrive(startUse({id, warp.thread(lane), trace.now}, place), 1, 0, false);
    trace.landings[warp.thread(lane)].push_back({Completion::Commit, trace.now, barrier.slot, phase + 1});
    reportViolations(place);
  }
  return true;
}

std::optional<Term> Mbarriers::wait(const Warp &warp, OpId id, unsigned lane, int64_t address, bool forcing) {
  const Op &op = kernel.ops[id];
  Mbarrier &barrier = *at(address);
  if (AddressMap::rankOf(address) != warp.rank)
    ending.obey(observer.violated({Fault::RemoteWait, {id, warp.thread(lane), trace.now}}, address));
  const Mbarrier::Actor actor = startUse({id, warp.thread(lane), trace.now}, address);
  const bool byParity = op.mode == 1;
  const int64_t which = choices.pin(warp, id, Role::Phase, lane);
  const uint32_t needed = byParity ? barrier.phasesNeeded(actor, which) : which + 1;
  const bool mayFail = !plan.spins[id] && needed > (*actor.clock)[barrier.slot];
  if (mayFail)
    reach.failablePeeks.insert(id);
  if (mayFail && (peeksFail || (forcing && needed > barrier.completed())))
    return smt::kFalse;
  if (needed > barrier.completed())
    return std::nullopt;
  const ClockRef released = barrier.pass(actor, needed, byParity);
  if (released && op.ordering == Ordering::Relaxed)
    order.observeInLane(warp, lane, released);
  else if (released)
    order.acquireInLane(warp, lane, released);
  return smt::kTrue;
}

uint32_t Mbarriers::deliver(Moment moment, int64_t address, Mbarrier::Bytes bytes) {
  Mbarrier &barrier = *at(address);
  const Mbarrier::Actor actor{moment, trace.clockOf(moment.thread), Release::Carried};
  if (!bytes)
    ledger.record(Reason::BytesUncounted, kernel.ops[moment.op].site);
  if (barrier.mayAddToUncounted(actor)) {
    ledger.record(Reason::Undecided, kernel.ops[moment.op].site,
                  "which phase a copy of unknown size counts towards");
    trace.unmodelled.try_emplace(moment.thread, trace.now);
  }
  const uint32_t phase = barrier.deliver(actor, bytes);
  reportViolations(address);
  return phase;
}

bool Mbarriers::completeOneUncounted() {
  std::optional<std::pair<Time, int64_t>> oldest;
  for (const auto &[address, barrier] : barriers)
    if (const std::optional<Time> since = barrier->awaitsUncountedSince();
        since && (!oldest || *since < oldest->first))
      oldest.emplace(*since, address);
  if (!oldest)
    return false;
  at(oldest->second)->complete();
  reportViolations(oldest->second);
  return true;
}

} // namespace warpcheck::simt
