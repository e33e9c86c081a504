// Divergence, deadlock and broken protocols.
#include "analyzer/model/ControlFlow.h"
#include "analyzer/simt/Run.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {

using model::OpKind;
using Kind = Divergence::Kind;

namespace {

/// The way that a thread last went at `branch` since `since`, if it was there.
std::optional<bool> lastOutcome(const Trace &trace, uint32_t thread, BlockId branch, Time since) {
  const unsigned lane = thread % kWarpSize;
  for (const Step &step : llvm::reverse(trace.steps[thread / kWarpSize])) {
    if (step.time < since)
      break;
    if (step.branch == branch && hasLane(step.lanes, lane))
      return hasLane(step.taken, lane);
  }
  return std::nullopt;
}

/// Whether `value` can depend on a read that is known to race: by arithmetic, by the way to a phi, or through
/// memory.
bool readsRacingValue(const Context &context, OpId value) {
  const Plan &plan = context.plan;
  const model::Kernel &kernel = context.kernel;
  llvm::DenseSet<OpId> racing;
  for (const auto &[ops, conflict] : context.hazards.conflicts)
    if (!conflict.needsEqualData)
      racing.insert_range(std::array{ops.first, ops.second});
  llvm::SetVector<OpId> causes;
  const auto addBranchesTo = [&](BlockId block) {
    for (const BlockId branch : plan.controllers[block])
      causes.insert(kernel.blocks[branch].condition);
  };
  causes.insert(value);
  for (size_t next = 0; next < causes.size() && !racing.empty(); ++next) {
    if (causes[next] == kNone)
      continue;
    if (racing.contains(causes[next]))
      return true;
    const model::Op &op = kernel.ops[causes[next]];
    causes.insert_range(op.operands);
    if (op.kind == OpKind::Phi)
      llvm::for_each(kernel.blocks[op.block].predecessors, addBranchesTo);
    else if (op.kind >= OpKind::Store && op.kind <= OpKind::Fill)
      addBranchesTo(op.block);
    if (op.kind != OpKind::Load && op.kind != OpKind::Atomic && op.kind != OpKind::Copy)
      continue;
    const llvm::SmallBitVector &read = plan.pointsTo.objects(op.operands[op.kind == OpKind::Copy ? 1 : 0]);
    for (const unsigned store : plan.needsStoredValue.set_bits())
      if (plan.pointsTo.objects(kernel.ops[store].operands[0]).anyCommon(read))
        causes.insert(store);
  }
  return false;
}

} // namespace

void Run::checkArrivals(uint32_t rank, const Barrier &barrier) {
  const Arrival &first = barrier.arrivals.front();
  const Op &op = kernel.ops[first.moment.op];
  const unsigned firstOwn = firstLane(first.lanes);
  // Numbered barriers are meant to be met from different places.
  if (&barrier != &barriers[{rank, 0}])
    return;
  bool together = true;
  for (const Arrival &arrival : barrier.arrivals) {
    if (arrival.moment.op != first.moment.op) {
      together = false;
      reportDivergence(Kind::OtherBarrier, first.moment, arrival.moment);
      continue;
    }
    for (uint32_t loop = kernel.blocks[op.block].loop; loop != kNone; loop = kernel.loops[loop].parent)
      for (const unsigned lane : EachLane{arrival.lanes}) {
        const Moment other{arrival.moment.op, warps[arrival.warp].thread(lane), arrival.moment.time};
        const int ahead = warps[arrival.warp].loops[loop].iteration[lane] -
                          warps[first.warp].loops[loop].iteration[firstOwn];
        if (ahead != 0)
          reportDivergence(Kind::OtherIteration, ahead > 0 ? first.moment : other,
                           ahead > 0 ? other : first.moment);
      }
  }
  checkExits(rank, first.moment);
  if (together && context.scenario.blocks() == 1)
    lastTogether = now;
}

/// A barrier does not wait for a thread that returns early. One that goes round it and works on is another
/// matter.
void Run::checkExits(uint32_t rank, Moment waiting) {
  for (Warp &warp : warpsOf(rank)) {
    const LaneMask exited = std::exchange(warp.exitedSinceBarrier, 0);
    if (exited == 0)
      continue;
    for (const unsigned lane : {firstLane(exited), kWarpSize - 1 - std::countl_zero(exited)}) {
      const Moment other{kNone, warp.thread(lane), now};
      const BlockId branch = partingBranch(waiting, other);
      if (branch == kNone)
        continue;
      const model::Block &block = kernel.blocks[branch];
      if (block.postDominator != kNone && !plan.blocks[block.postDominator].onlyExits &&
          !plan.blocks[block.successors[0]].onlyExits && !plan.blocks[block.successors[1]].onlyExits)
        reportDivergence(Kind::Skipped, waiting, other);
    }
  }
}

/// The branch that led one of the two to where it is, and that the other last left the other way.
BlockId Run::partingBranch(Moment waiting, Moment other) const {
  const Time since = lastTogether;
  for (const auto &[led, passed] : {std::pair(waiting, other), std::pair(other, waiting)}) {
    if (led.op == kNone)
      continue;
    const unsigned lane = passed.thread % kWarpSize;
    const std::vector<Step> &steps = trace.steps[passed.thread / kWarpSize];
    for (auto step = std::ranges::lower_bound(steps, since, {}, &Step::time); step != steps.end(); ++step) {
      if (step->branch == kNone || !hasLane(step->lanes, lane))
        continue;
      const std::optional<bool> outcome = lastOutcome(trace, led.thread, step->branch, since);
      if (outcome && *outcome != hasLane(step->taken, lane) &&
          plan.controls(step->branch, kernel.ops[led.op].block))
        return step->branch;
    }
  }
  return kNone;
}

void Run::reportDivergence(Kind kind, Moment waiting, Moment other, int64_t expected) {
  if (consequencesFollow)
    return;
  const BlockId branch = kind == Kind::WrongCount ? kNone : partingBranch(waiting, other);
  const auto isUnder = [&](Moment moment) {
    return moment.op != kNone && branch != kNone && plan.controls(branch, kernel.ops[moment.op].block);
  };
  // The finding belongs to the barrier that was skipped, not to the one that the others have gone on to.
  const auto depthOf = [&](Moment moment) {
    const uint32_t loop = kernel.blocks[kernel.ops[moment.op].block].loop;
    return std::pair(isUnder(moment), loop == kNone ? 0 : plan.loops[loop].depth + 1);
  };
  if (kind == Kind::OtherBarrier && kernel.ops[waiting.op].kind == kernel.ops[other.op].kind &&
      depthOf(other) > depthOf(waiting))
    std::swap(waiting, other);
  Divergence divergence{kind, trace.endpointOf(waiting), trace.endpointOf(other), branch};
  divergence.expected = expected;
  for (const Moment moment : {other, waiting})
    for (const Step &step : llvm::reverse(trace.steps[moment.thread / kWarpSize])) {
      if (step.time < lastTogether)
        break;
      if (branch != kNone && step.op != kNone && hasLane(step.lanes, moment.thread % kWarpSize) &&
          plan.skippedBarriers.contains(step.op) &&
          llvm::is_contained(plan.branchesBefore(kernel.ops[step.op].block), branch))
        divergence.jump = step.op;
    }
  if (kind == Kind::OtherBarrier && divergence.jump == kNone && isUnder(waiting) && isUnder(other)) {
    const model::Block &block = kernel.blocks[branch];
    const auto sideOf = [&](Moment moment) {
      return llvm::find_if(block.successors, [&](BlockId side) {
        return side != block.postDominator && model::dominates(kernel, side, kernel.ops[moment.op].block);
      });
    };
    divergence.paired = kernel.ops[waiting.op].kind == OpKind::Barrier &&
                        kernel.ops[other.op].kind == OpKind::Barrier && sideOf(waiting) != sideOf(other) &&
                        sideOf(waiting) != block.successors.end() && sideOf(other) != block.successors.end();
  }
  // barrier.sync, which cooperative groups use, may be paired so; __syncthreads() may not.
  if (divergence.paired && !kernel.ops[waiting.op].has(model::kAligned) &&
      !kernel.ops[other.op].has(model::kAligned))
    return;
  // Values that were read in a race can part threads that the race alone has parted.
  const bool explained = branch != kNone && readsRacingValue(context, kernel.blocks[branch].condition);
  if (!divergence.paired) {
    consequencesFollow = true;
    stop(End::Stopped);
  }
  if (explained || context.hazards.divergences.contains(waiting.op))
    return;
  if (std::optional<Witness> witness = Prover(context, path).witnessOfPath("divergent barrier", waiting.op)) {
    divergence.witness = *std::move(witness);
    context.hazards.divergences.emplace(waiting.op, std::move(divergence));
  }
}

void Run::reportViolation(const Mbarrier::Violation &violation, int64_t address, model::SiteId exit) {
  if (consequencesFollow)
    return;
  // After these the barrier still works as its users expect, so what follows is no mere consequence.
  consequencesFollow =
      violation.fault != Fault::UsedAfterInvalidation && violation.fault != Fault::MissedPhase;
  if (consequencesFollow)
    stop(End::Stopped);
  if (llvm::any_of(context.hazards.protocolErrors, [&](const ProtocolError &known) {
        return known.fault == violation.fault && known.at.op == violation.at.op;
      }))
    return;
  std::optional<Witness> witness =
      Prover(context, path).witnessOfPath("fault in an asynchronous protocol", violation.at.op);
  if (!witness)
    return;
  ProtocolError error{violation.fault,    trace.endpointOf(violation.at), {}, {}, violation.counts, exit,
                      *std::move(witness)};
  for (const Moment moment : violation.related)
    error.related.push_back(trace.endpointOf(moment));
  if (const std::optional<uint32_t> object = context.addresses.objectAt(address))
    error.element = {*object, address - context.addresses.addressOf(*object, AddressMap::rankOf(address))};
  context.hazards.protocolErrors.push_back(std::move(error));
}

bool Run::diagnoseCollective(const Warp &warp, Moment waiting) {
  const LaneMask members = membersOf(warp, waiting.op, waiting.thread % kWarpSize);
  for (const Parked &parked : warp.parked)
    for (const unsigned lane : EachLane{parked.strand.lanes & members})
      if (parked.op != waiting.op || membersOf(warp, parked.op, lane) != members) {
        reportDivergence(Kind::OtherBarrier, waiting, {parked.op, warp.thread(lane), parked.since});
        return true;
      }
  return false;
}

void Run::diagnoseDeadlock() {
  struct Stuck {
    Warp *warp;
    Moment moment;
    OpKind kind;
  };
  std::vector<Stuck> stuck;
  for (Warp &warp : warps)
    for (const Parked &parked : warp.parked) {
      if (parked.op == kNone) {
        context.hazards.gaps.try_emplace("a loop polls a flag that the run never saw change",
                                         kernel.blocks[parked.strand.block].site);
        return;
      }
      stuck.push_back({&warp,
                       {parked.op, warp.thread(firstLane(parked.strand.lanes)), parked.since},
                       kernel.ops[parked.op].kind});
    }
  // A warp that cannot meet holds up everything else, and an mbarrier holds up the barriers after it.
  for (const auto &[warp, moment, kind] : stuck)
    if (kind >= OpKind::WarpSync && kind <= OpKind::Elect && diagnoseCollective(*warp, moment))
      return;
  std::optional<std::pair<Mbarrier::Violation, int64_t>> cause;
  for (const auto &[warp, moment, kind] : stuck) {
    if (kind < OpKind::MbarrierInit)
      continue;
    const int64_t address = pin(*warp, moment.op, mbarrierOperand(kind), moment.thread % kWarpSize);
    const Mbarrier *barrier = mbarrierAt(address);
    Mbarrier::Violation violation = barrier && kind == OpKind::MbarrierWait
                                        ? barrier->diagnose(moment)
                                        : Mbarrier::Violation{Fault::NeverInitialized, moment};
    if (!cause || violation.fault < cause->first.fault)
      cause.emplace(std::move(violation), address);
  }
  if (cause) {
    reportViolation(cause->first, cause->second);
    return;
  }
  if (stuck.empty()) {
    context.gap("threads were lost in control flow that is not modelled", kNone);
    return;
  }
  const Moment first = stuck.front().moment;
  const auto other = llvm::find_if(stuck, [&](const Stuck &each) { return each.moment.op != first.op; });
  if (other != stuck.end())
    reportDivergence(Kind::OtherBarrier, first, other->moment);
  else
    reportDivergence(Kind::WrongCount, first, stuck.back().moment,
                     stuck.front().kind == OpKind::Barrier
                         ? pin(*stuck.front().warp, first.op, 1, first.thread % kWarpSize)
                         : 0);
}

void Run::checkBlockLifetimes() {
  if (context.scenario.blocks() == 1)
    return;
  const auto outlasted = [&](unsigned rank) {
    Clock clock = departures[rank].seen;
    clock.join(departures[rank].outlasts);
    return clock;
  };
  std::vector<Clock> lifetimes;
  lifetimes.reserve(departures.size());
  for (unsigned rank = 0; rank < departures.size(); ++rank)
    lifetimes.push_back(outlasted(rank));
  for (const Access &access : trace.accesses)
    for (const unsigned lane : EachLane{access.lanes}) {
      const Moment moment{access.op, access.firstThread + lane, access.time};
      const int64_t address = path.valueOf(access.address[lane]);
      const unsigned rank = AddressMap::rankOf(address);
      if (rank == moment.thread / trace.threadsPerBlock || rank >= lifetimes.size() ||
          path.valueOf(access.guard[lane]) == 0)
        continue;
      const Clock &clock = *(*access.clocks)[lane];
      const auto peers = llvm::seq(rank * trace.threadsPerBlock, (rank + 1) * trace.threadsPerBlock);
      if (llvm::none_of(peers, [&](uint32_t peer) { return clock[peer] != 0; }))
        reportViolation({Fault::PeerMayNotHaveStarted, moment}, address);
      else if (!trace.isOver(access, lane, kNone, lifetimes[rank], now))
        reportViolation({Fault::PeerMayHaveExited, moment}, address, departures[rank].site);
    }
  for (const auto &[moment, address] : remoteUses)
    if (const unsigned rank = AddressMap::rankOf(address); !moment.isVisibleTo(kNone, lifetimes[rank]))
      reportViolation({Fault::PeerMayHaveExited, moment}, address, departures[rank].site);
}

} // namespace warpcheck::simt
