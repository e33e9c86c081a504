#include "analyzer/simt/judge/Divergences.h"

#include "analyzer/model/ControlFlow.h"
#include "analyzer/simt/judge/Endpoints.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {

using model::OpKind;
using Kind = Mismatch::Kind;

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
    else if (op.is(model::kDirectAccess) && op.is(model::kWrites))
      addBranchesTo(op.block);
    if (!op.is(model::kDirectAccess) || !op.is(model::kReads))
      continue;
    const llvm::SmallBitVector &read = plan.pointsTo.objects(op.accessedPointers().back());
    for (const unsigned store : plan.needsStoredValue.set_bits())
      if (plan.pointsTo.objects(kernel.ops[store].address()).anyCommon(read))
        causes.insert(store);
  }
  return false;
}

} // namespace

Ruling Divergences::judgeMeeting(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals) {
  const bool meetAnywhere = llvm::all_of(arrivals, [&](const Arrival &arrival) {
    return kernel.ops[arrival.moment.op].has(model::kMeetsAnywhere);
  });
  std::vector<Mismatch> mismatches =
      meetAnywhere ? std::vector<Mismatch>() : mismatchesAmong(warps, arrivals);
  addSkips(warps.of(rank), arrivals.front().moment, mismatches);
  for (const Mismatch &mismatch : mismatches)
    if (const Ruling ruling = judge(mismatch); ruling != Ruling::GoOn)
      return ruling;
  if (mismatches.empty() && context.scenario.blocks() == 1)
    lastTogether = trace.now;
  return Ruling::GoOn;
}

std::vector<Mismatch> Divergences::mismatchesAmong(const Warps &warps,
                                                   llvm::ArrayRef<Arrival> arrivals) const {
  std::vector<Mismatch> found;
  const Arrival &first = arrivals.front();
  const BlockId block = kernel.ops[first.moment.op].block;
  for (const Arrival &arrival : arrivals) {
    if (arrival.moment.op != first.moment.op) {
      found.push_back({Kind::OtherBarrier, first.moment, arrival.moment});
      continue;
    }
    for (uint32_t loop = kernel.blocks[block].loop; loop != kNone; loop = kernel.loops[loop].parent)
      for (const unsigned lane : EachLane{arrival.lanes}) {
        const Moment other{arrival.moment.op, warps[arrival.warp].thread(lane), arrival.moment.time};
        const int ahead = warps[arrival.warp].loops[loop].iteration[lane] -
                          warps[first.warp].loops[loop].iteration[firstLane(first.lanes)];
        if (ahead != 0)
          found.push_back(
              {Kind::OtherIteration, ahead > 0 ? first.moment : other, ahead > 0 ? other : first.moment});
      }
  }
  return found;
}

/// A barrier does not wait for a thread that returns early. One that goes round it and works on is another
/// matter.
void Divergences::addSkips(llvm::ArrayRef<Warp> warps, Moment waiting, std::vector<Mismatch> &found) const {
  for (const Warp &warp : warps) {
    const LaneMask exited = warp.exitedSinceBarrier;
    if (exited == 0)
      continue;
    for (const unsigned lane : {firstLane(exited), kWarpSize - 1 - std::countl_zero(exited)}) {
      const Moment other{kNone, warp.thread(lane), trace.now};
      const BlockId branch = partingBranch(waiting, other);
      if (branch == kNone)
        continue;
      const model::Block &block = kernel.blocks[branch];
      if (block.postDominator != kNone && !plan.blocks[block.postDominator].onlyExits &&
          !plan.blocks[block.successors[0]].onlyExits && !plan.blocks[block.successors[1]].onlyExits)
        found.push_back({Kind::Skipped, waiting, other});
    }
  }
}

/// The branch that led one of the two to where it is, and that the other last left the other way.
BlockId Divergences::partingBranch(Moment waiting, Moment other) const {
  const Time since = lastTogether;
  for (const auto &[led, passed] : {std::pair(waiting, other), std::pair(other, waiting)}) {
    if (led.op == kNone)
      continue;
    const unsigned lane = passed.thread % kWarpSize;
    const std::vector<Step> &steps = trace.steps[passed.thread / kWarpSize];
    llvm::SmallDenseMap<BlockId, std::optional<bool>> outcomes;
    for (auto step = std::ranges::lower_bound(steps, since, {}, &Step::time); step != steps.end(); ++step) {
      if (step->branch == kNone || !hasLane(step->lanes, lane))
        continue;
      const auto [known, isNew] = outcomes.try_emplace(step->branch);
      if (isNew)
        known->second = lastOutcome(trace, led.thread, step->branch, since);
      const std::optional<bool> outcome = known->second;
      if (outcome && *outcome != hasLane(step->taken, lane) &&
          plan.controls(step->branch, kernel.ops[led.op].block))
        return step->branch;
    }
  }
  return kNone;
}

bool Divergences::precedesParting(const Access &access) const {
  const std::vector<Step> &steps = trace.steps[access.firstThread / kWarpSize];
  const auto first = std::find_if(std::ranges::lower_bound(steps, lastTogether, {}, &Step::time), steps.end(),
                                  [&](const Step &step) { return step.branch == parting; });
  return parting != kNone && first != steps.end() && access.time <= first->time;
}

bool Divergences::isUnder(BlockId branch, Moment moment) const {
  return moment.op != kNone && branch != kNone && plan.controls(branch, kernel.ops[moment.op].block);
}

/// The `continue` or `break` by which one of the two left `branch`.
OpId Divergences::jumpAt(BlockId branch, const Mismatch &mismatch) const {
  OpId jump = kNone;
  for (const Moment moment : {mismatch.other, mismatch.waiting})
    for (const Step &step : llvm::reverse(trace.steps[moment.thread / kWarpSize])) {
      if (step.time < lastTogether)
        break;
      if (branch != kNone && step.op != kNone && hasLane(step.lanes, moment.thread % kWarpSize) &&
          plan.skippedBarriers.contains(step.op) &&
          llvm::is_contained(plan.branchesBefore(kernel.ops[step.op].block), branch))
        jump = step.op;
    }
  return jump;
}

/// Whether each side of the branch has its own block barrier, which hardware lets meet.
bool Divergences::arePaired(BlockId branch, const Mismatch &mismatch) const {
  const auto &[kind, waiting, other, expected] = mismatch;
  if (kind != Kind::OtherBarrier || !isUnder(branch, waiting) || !isUnder(branch, other))
    return false;
  const model::Block &block = kernel.blocks[branch];
  const auto sideOf = [&](Moment moment) {
    return llvm::find_if(block.successors, [&](BlockId side) {
      return side != block.postDominator && model::dominates(kernel, side, kernel.ops[moment.op].block);
    });
  };
  return kernel.ops[waiting.op].kind == OpKind::Barrier && kernel.ops[other.op].kind == OpKind::Barrier &&
         sideOf(waiting) != sideOf(other) && sideOf(waiting) != block.successors.end() &&
         sideOf(other) != block.successors.end();
}

Ruling Divergences::judge(Mismatch mismatch) {
  auto &[kind, waiting, other, expected] = mismatch;
  const BlockId branch = kind >= Kind::WrongCount ? kNone : partingBranch(waiting, other);
  // The finding belongs to the barrier that was skipped, not to the one that the others have gone on to.
  const auto depthOf = [&](Moment moment) {
    const uint32_t loop = kernel.blocks[kernel.ops[moment.op].block].loop;
    return std::pair(isUnder(branch, moment), loop == kNone ? 0 : plan.loops[loop].depth + 1);
  };
  if (kind == Kind::OtherBarrier && kernel.ops[waiting.op].kind == kernel.ops[other.op].kind &&
      depthOf(other) > depthOf(waiting))
    std::swap(waiting, other);
  Divergence divergence{kind, endpointOf(trace, waiting), endpointOf(trace, other), branch,
                        jumpAt(branch, mismatch)};
  divergence.paired = divergence.jump == kNone && arePaired(branch, mismatch);
  divergence.expected = expected;
  // barrier.sync, which cooperative groups use, may be paired so; __syncthreads() may not.
  if (divergence.paired && !kernel.ops[waiting.op].has(model::kAligned) &&
      !kernel.ops[other.op].has(model::kAligned))
    return Ruling::GoOn;
  const bool parts = !divergence.paired && kind != Kind::NotInOwnMask && kind != Kind::NoSuchBarrier &&
                     kind != Kind::PartOfWarp;
  const Ruling ruling = parts ? Ruling::Regroup : Ruling::GoOn;
  if (adrift)
    return ruling;
  if (parts) {
    context.hazards.halts.insert(waiting.op);
    adrift = true;
    parting = branch;
  }
  // Values that were read in a race can part threads that the race alone has parted.
  const bool explained = branch != kNone && readsRacingValue(context, kernel.blocks[branch].condition);
  // What is not modelled may hold the barrier that seems to be missing.
  if (explained || !trace.unmodelled.empty() || context.hazards.divergences.contains(waiting.op))
    return ruling;
  if (std::optional<Witness> witness = Prover(context, path).witnessOfPath("divergent barrier", waiting.op)) {
    divergence.witness = *std::move(witness);
    context.hazards.divergences.emplace(waiting.op, std::move(divergence));
  }
  return ruling;
}

} // namespace warpcheck::simt
