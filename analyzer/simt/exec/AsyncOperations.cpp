#include "analyzer/simt/exec/AsyncOperations.h"

namespace warpcheck::simt {
namespace {

constexpr int64_t kBulkAlignment = 16;

int64_t inRank(int64_t address, unsigned rank) {
  return address + ((int64_t{rank} - AddressMap::rankOf(address)) << AddressMap::kRankShift);
}

} // namespace

Mbarrier *AsyncOperations::mbarrierAt(int64_t address) {
  const auto found = mbarriers.find(address);
  return found == mbarriers.end() ? nullptr : found->second.get();
}

void AsyncOperations::noteRemoteUse(Moment moment, int64_t address) {
  if (AddressMap::rankOf(address) != moment.thread / trace.threadsPerBlock)
    trace.remoteUses.emplace_back(moment, address);
}

LaneMask AsyncOperations::useMbarrier(Warp &warp, const Strand &strand, OpId id, bool forcing) {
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
                         warps.operand(warp, id, Role::Mbarrier).isUniform() &&
                         warps.operand(warp, id, Role::Phase).isUniform() && !result;
    if (repeats)
      continue;
    const int64_t address = choices.pin(warp, id, Role::Mbarrier, lane);
    result = operateMbarrier(warp, id, lane, address, forcing);
    last = lane;
    if (!result)
      continue;
    results[lane] = *result;
    done |= laneBit(lane);
  }
  if (done == 0)
    return 0;
  completed += forcing ? 0 : 1;
  warps.write(warp, id, Lanes::generate(done, [&](unsigned lane) { return results[lane]; }), done);
  for (auto &[address, barrier] : mbarriers)
    for (const Violation &violation : llvm::drop_begin(barrier->violations, barrier->reported)) {
      ending.obey(observer.violated(violation, address));
      ++barrier->reported;
    }
  return done;
}

/// Gives nothing if the lane has to wait, for the phase or for the initialization.
std::optional<Term> AsyncOperations::operateMbarrier(Warp &warp, OpId id, unsigned lane, int64_t address,
                                                     bool forcing) {
  const Op &op = kernel.ops[id];
  const uint32_t thread = warp.thread(lane);
  const ClockRef clock = trace.clockOf(thread);
  const Mbarrier::Actor actor{{id, thread, trace.now}, clock};
  const auto number = [&](Role role) { return choices.pin(warp, id, role, lane); };
  if (op.kind == OpKind::MbarrierInit) {
    mbarriers[address] = std::make_unique<Mbarrier>(order.newSlot(), number(Role::Count), actor.moment);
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
    return Term::constant(
        barrier->arrive(actor, number(Role::Count), countsBytes ? number(Role::Bytes) : 0, op.mode == 1));
  case OpKind::MbarrierExpect:
    if (const int64_t bytes = countsBytes ? number(Role::Bytes) : 0; bytes > 0)
      barrier->expect(actor, bytes);
    else if (bytes < 0)
      barrier->deliver(actor, -bytes);
    break;
  case OpKind::AsyncArrive:
    trace.landings[thread].push_back(
        {Completion::CopyGroup, trace.now, barrier->slot, barrier->arrive(actor, op.mode, 0, false) + 1});
    break;
  default:
    support::assertThat(op.kind == OpKind::MbarrierWait, "each operation on an mbarrier has its case");
    return waitOnMbarrier(warp, id, *barrier, actor, forcing);
  }
  return Term{};
}

std::optional<Term> AsyncOperations::waitOnMbarrier(Warp &warp, OpId id, Mbarrier &barrier,
                                                    const Mbarrier::Actor &actor, bool forcing) {
  const unsigned lane = actor.moment.thread % kWarpSize;
  const bool byParity = kernel.ops[id].mode == 1;
  const int64_t which = choices.pin(warp, id, Role::Phase, lane);
  const uint32_t needed = byParity ? barrier.phasesNeeded(actor, which) : which + 1;
  const bool mayFail = !plan.spins[id] && needed > (*actor.clock)[barrier.slot];
  if (mayFail && (peeksFail || (forcing && needed > barrier.completed())))
    return smt::kFalse;
  if (needed > barrier.completed())
    return std::nullopt;
  if (const ClockRef released = barrier.pass(actor, needed, byParity))
    order.acquireInLane(warp, lane, released);
  return smt::kTrue;
}

void AsyncOperations::copyAsync(Warp &warp, const Strand &strand, OpId id) {
  const auto size = static_cast<uint32_t>(choices.pin(warp, id, Role::Bytes, firstLane(strand.lanes)));
  for (const Target &target :
       targets.resolve(kernel.ops[id].address(), warps.operand(warp, id, Role::Address), strand)) {
    if (Access *access = accesses.record(warp, id, target, size, true)) {
      access->completion = Completion::CopyGroup;
      if (plan.needsStoredValue[id])
        access->value = warps.operand(warp, id, Role::Source);
    }
    accesses.overwrite(warp, target, size);
  }
}

/// A bulk copy or an asynchronous store. Fails if it must wait for its mbarrier to be initialized.
bool AsyncOperations::transfer(Warp &warp, OpId id, unsigned lane, int64_t mbarrier) {
  const Op &op = kernel.ops[id];
  const bool bulk = op.kind == OpKind::BulkCopy;
  const int64_t size = bulk ? choices.pin(warp, id, Role::Bytes, lane) : op.size;
  if (size < 0 || plan.hasUnsizedCopies) {
    ledger.record(Reason::Unmodelled, op.site, "the size of a tensor copy");
    return true;
  }
  const int64_t multicast = bulk ? choices.pin(warp, id, Role::Mask, lane) & 0xffff : 0;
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

  const Moment moment{id, warp.thread(lane), trace.now};
  const ClockRef clock = trace.clockOf(moment.thread);
  for (const std::optional<unsigned> rank : ranks) {
    Mbarrier *barrier = mbarrier != 0 ? mbarrierAt(moved(mbarrier, rank)) : nullptr;
    const uint32_t phase = barrier ? barrier->deliver({moment, clock}, size) : 0;
    const Term destination = warps.operand(warp, id, Role::Address)[lane];
    recordTransfer(warp, id, lane, Role::Address, {destination.base, moved(destination.offset, rank)}, size,
                   barrier, phase);
    if (bulk)
      recordTransfer(warp, id, lane, Role::Source, warps.operand(warp, id, Role::Source)[lane], size, barrier,
                     phase);
  }
  return true;
}

void AsyncOperations::recordTransfer(Warp &warp, OpId id, unsigned lane, Role side, Term address,
                                     int64_t size, const Mbarrier *barrier, uint32_t phase) {
  const Op &op = kernel.ops[id];
  const Strand alone{op.block, 0, laneBit(lane), Lanes(smt::kTrue)};
  for (const Target &target : targets.resolve(op[side], Lanes(address), alone)) {
    Access *access =
        accesses.record(warp, id, target, std::min(size, kLargestDynamicShared), side == Role::Address);
    if (!access)
      continue;
    access->completion = barrier ? Completion::Transaction : Completion::BulkGroup;
    access->slot = barrier ? barrier->slot : 0;
    access->phase = phase;
    if (side == Role::Address)
      accesses.overwrite(warp, target, size);
    if (op.kind != OpKind::BulkCopy)
      continue;
    access->proxyFenced = order.proxyFencedFor(warp.thread(lane));
    if (address.isConstant() && warps.operand(warp, id, Role::Bytes)[lane].isConstant() &&
        (size | address.offset) % kBulkAlignment != 0)
      ending.obey(
          observer.violated({Fault::MisalignedCopy, {id, warp.thread(lane), trace.now}}, address.offset));
  }
}

void AsyncOperations::closeCopyGroups(const Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const Completion completion =
      op.as<model::CopyGroup>() == model::CopyGroup::Bulk ? Completion::BulkGroup : Completion::CopyGroup;
  for (const unsigned lane : EachLane{strand.lanes}) {
    const uint32_t thread = warp.thread(lane);
    std::vector<Time> &commits = commitsOf[thread][op.mode];
    if (op.kind == OpKind::AsyncCommit || op.immediate == 1)
      commits.push_back(trace.now);
    if (op.kind == OpKind::AsyncCommit)
      continue;
    if (const auto pending = static_cast<size_t>(choices.pin(warp, id, Role::Count, lane));
        commits.size() > pending)
      trace.landings[thread].push_back(
          {completion, commits[commits.size() - pending - 1], thread, trace.now});
  }
}

} // namespace warpcheck::simt
