// Mbarriers and asynchronous copies. A copy's bytes are counted when it is issued; its accesses last until a
// wait covers them.
#include "analyzer/simt/Run.h"

namespace warpcheck::simt {

using model::OpKind;

namespace {

constexpr int64_t kBulkAlignment = 16;

int64_t inRank(int64_t address, unsigned rank) {
  return address + ((int64_t{rank} - AddressMap::rankOf(address)) << AddressMap::kRankShift);
}

} // namespace

size_t Run::mbarrierOperand(OpKind kind) {
  return kind == OpKind::BulkCopy ? 3 : kind == OpKind::AsyncStore ? 1 : 0;
}

Mbarrier *Run::mbarrierAt(int64_t address) {
  const auto found = mbarriers.find(address);
  return found == mbarriers.end() ? nullptr : found->second.get();
}

void Run::noteRemoteUse(Moment moment, int64_t address) {
  if (AddressMap::rankOf(address) != moment.thread / trace.threadsPerBlock)
    remoteUses.emplace_back(moment, address);
}

LaneMask Run::useMbarrier(Warp &warp, const Strand &strand, OpId id) {
  const OpKind kind = kernel.ops[id].kind;
  std::array<Term, kWarpSize> results;
  LaneMask done = 0;
  budget.spend(std::popcount(strand.lanes) / 4);
  const WarpClocks before = *trace.clocks[warp.index];
  std::optional<Term> result;
  unsigned last = kNone;
  for (const unsigned lane : EachLane{strand.lanes}) {
    // Lanes that wait alike fare alike.
    const bool repeats = kind == OpKind::MbarrierWait && last != kNone && before[lane] == before[last] &&
                         operand(warp, id, 0).isUniform() && operand(warp, id, 1).isUniform() && !result;
    if (repeats)
      continue;
    const int64_t address = pin(warp, id, mbarrierOperand(kind), lane);
    result = operateMbarrier(warp, id, lane, address);
    last = lane;
    if (!result)
      continue;
    results[lane] = *result;
    done |= laneBit(lane);
  }
  if (done == 0)
    return 0;
  idleRounds = forcing ? idleRounds : 0;
  write(warp, id, Lanes::generate(done, [&](unsigned lane) { return results[lane]; }), done);
  for (auto &[address, barrier] : mbarriers)
    for (Mbarrier::Violation &violation : llvm::drop_begin(barrier->violations, barrier->reported)) {
      reportViolation(violation, address);
      ++barrier->reported;
    }
  return done;
}

/// Gives nothing if the lane has to wait, for the phase or for the initialization.
std::optional<Term> Run::operateMbarrier(Warp &warp, OpId id, unsigned lane, int64_t address) {
  const Op &op = kernel.ops[id];
  const uint32_t thread = warp.thread(lane);
  const ClockRef clock = trace.clockOf(thread);
  const Mbarrier::Actor actor{{id, thread, now}, clock};
  const auto number = [&](size_t index) { return pin(warp, id, index, lane); };
  if (op.kind == OpKind::MbarrierInit) {
    mbarriers[address] = std::make_unique<Mbarrier>(nextClockSlot++, number(1), actor.moment);
    return Term{};
  }
  if (op.kind == OpKind::BulkCopy || op.kind == OpKind::AsyncStore)
    return transfer(warp, id, lane, address) ? std::optional(Term{}) : std::nullopt;
  Mbarrier *barrier = mbarrierAt(address);
  if (!barrier)
    return std::nullopt;
  noteRemoteUse(actor.moment, address);
  const bool countsBytes = !plan.hasUnsizedCopies;
  switch (op.kind) {
  case OpKind::MbarrierInvalidate: barrier->invalidate(actor); break;
  case OpKind::MbarrierArrive:
    return Term::constant(barrier->arrive(actor, number(1), countsBytes ? number(2) : 0, op.mode == 1));
  case OpKind::MbarrierExpect:
    if (const int64_t bytes = countsBytes ? number(1) : 0; bytes > 0)
      barrier->expect(actor, bytes);
    else if (bytes < 0)
      barrier->deliver(actor, -bytes);
    break;
  case OpKind::AsyncArrive:
    trace.landings[thread].push_back(
        {Completion::CopyGroup, now, barrier->slot, barrier->arrive(actor, op.mode, 0, false) + 1});
    break;
  default: return waitOnMbarrier(warp, id, *barrier, actor);
  }
  return Term{};
}

std::optional<Term> Run::waitOnMbarrier(Warp &warp, OpId id, Mbarrier &barrier,
                                        const Mbarrier::Actor &actor) {
  const unsigned lane = actor.moment.thread % kWarpSize;
  const bool byParity = kernel.ops[id].mode == 1;
  const int64_t which = pin(warp, id, 1, lane);
  const uint32_t needed = byParity ? barrier.phasesNeeded(actor, which) : which + 1;
  const bool mayFail = !plan.spins[id] && needed > (*actor.clock)[barrier.slot];
  if (mayFail && (peeksFail || (forcing && needed > barrier.completed())))
    return smt::kFalse;
  if (needed > barrier.completed())
    return std::nullopt;
  const ClockRef released = barrier.pass(actor, needed, byParity);
  if (released && lastAcquired.from == actor.clock && lastAcquired.with == released) {
    setClocks(warp, laneBit(lane), lastAcquired.result);
  } else if (released) {
    acquire(warp, laneBit(lane), released);
    lastAcquired = {actor.clock, released, trace.clockOf(actor.moment.thread)};
  }
  return smt::kTrue;
}

void Run::copyAsync(Warp &warp, const Strand &strand, OpId id) {
  const auto size = static_cast<uint32_t>(pin(warp, id, 2, firstLane(strand.lanes)));
  for (const Target &target : resolve(kernel.ops[id].operands[0], operand(warp, id, 0), strand)) {
    if (Access *access = record(warp, id, target, size, true)) {
      access->completion = Completion::CopyGroup;
      if (plan.needsStoredValue[id])
        access->value = operand(warp, id, 1);
    }
    if (isTracked(target))
      for (const unsigned lane : EachLane{target.lanes})
        memory.mirror(placeOf(warp, target, lane), size, unknownOrigin(lane), target.guard[lane]);
  }
}

/// A bulk copy or an asynchronous store. Fails if it must wait for its mbarrier to be initialized.
bool Run::transfer(Warp &warp, OpId id, unsigned lane, int64_t mbarrier) {
  const Op &op = kernel.ops[id];
  const bool bulk = op.kind == OpKind::BulkCopy;
  const int64_t size = bulk ? pin(warp, id, 2, lane) : op.size;
  if (size < 0 || plan.hasUnsizedCopies) {
    context.gap("the size of a tensor copy is not known", id);
    return true;
  }
  const int64_t multicast = bulk ? pin(warp, id, 4, lane) & 0xffff : 0;
  llvm::SmallVector<std::optional<unsigned>, 1> ranks;
  for (const unsigned rank : EachLane{static_cast<LaneMask>(multicast)})
    ranks.emplace_back(rank);
  if (ranks.empty())
    ranks.emplace_back();
  const auto moved = [](int64_t address, std::optional<unsigned> rank) {
    return rank ? inRank(address, *rank) : address;
  };
  if (mbarrier != 0 && llvm::any_of(ranks, [&](auto rank) { return !mbarrierAt(moved(mbarrier, rank)); }))
    return false;

  const Moment moment{id, warp.thread(lane), now};
  const ClockRef clock = trace.clockOf(moment.thread);
  for (const std::optional<unsigned> rank : ranks) {
    Mbarrier *barrier = mbarrier != 0 ? mbarrierAt(moved(mbarrier, rank)) : nullptr;
    const uint32_t phase = barrier ? barrier->deliver({moment, clock}, size) : 0;
    const Term destination = operand(warp, id, 0)[lane];
    recordTransfer(warp, id, lane, 0, {destination.base, moved(destination.offset, rank)}, size, barrier,
                   phase);
    if (bulk)
      recordTransfer(warp, id, lane, 1, operand(warp, id, 1)[lane], size, barrier, phase);
  }
  return true;
}

/// `side` is 0 for the destination and 1 for the source.
void Run::recordTransfer(Warp &warp, OpId id, unsigned lane, size_t side, Term address, int64_t size,
                         const Mbarrier *barrier, uint32_t phase) {
  const Op &op = kernel.ops[id];
  const Strand alone{op.block, 0, laneBit(lane), Lanes(smt::kTrue)};
  for (const Target &target : resolve(op.operands[side], Lanes(address), alone)) {
    Access *access = record(warp, id, target, std::min(size, kLargestDynamicShared), side == 0);
    if (!access)
      continue;
    access->completion = barrier ? Completion::Transaction : Completion::BulkGroup;
    access->slot = barrier ? barrier->slot : 0;
    access->phase = phase;
    if (side == 0 && isTracked(target))
      memory.mirror(placeOf(warp, target, lane), size, unknownOrigin(lane), smt::kTrue);
    if (op.kind != OpKind::BulkCopy)
      continue;
    access->proxyFenced = proxyFencedFor(warp.thread(lane));
    if (address.isConstant() && operand(warp, id, 2)[lane].isConstant() &&
        (size | address.offset) % kBulkAlignment != 0)
      reportViolation({Fault::MisalignedCopy, {id, warp.thread(lane), now}}, address.offset);
  }
}

void Run::closeCopyGroups(const Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const Completion completion =
      op.as<model::CopyGroup>() == model::CopyGroup::Bulk ? Completion::BulkGroup : Completion::CopyGroup;
  for (const unsigned lane : EachLane{strand.lanes}) {
    const uint32_t thread = warp.thread(lane);
    std::vector<Time> &commits = threads[thread].commits[op.mode];
    if (op.kind == OpKind::AsyncCommit || op.immediate == 1)
      commits.push_back(now);
    if (op.kind == OpKind::AsyncCommit)
      continue;
    if (const auto pending = static_cast<size_t>(pin(warp, id, 0, lane)); commits.size() > pending)
      trace.landings[thread].push_back({completion, commits[commits.size() - pending - 1], thread, now});
  }
}

} // namespace warpcheck::simt
