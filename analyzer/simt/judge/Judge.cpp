#include "analyzer/simt/judge/Judge.h"

#include "analyzer/simt/judge/Alignment.h"
#include "analyzer/simt/judge/Protocols.h"
#include "analyzer/simt/judge/Races.h"

namespace warpcheck::simt {

Ruling Judge::ruleOnProtocol(llvm::function_ref<Ruling()> judge) {
  stopped = stopped || divergences.areAdrift() || judge() == Ruling::Stop;
  return stopped ? Ruling::Stop : Ruling::GoOn;
}

Ruling Judge::mismatched(const Mismatch &mismatch) {
  return ruleOnMeeting([&] { return divergences.judge(mismatch); });
}

Ruling Judge::blockMet(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals) {
  return ruleOnMeeting([&] { return divergences.judgeMeeting(warps, rank, arrivals); });
}

Ruling Judge::ruleOnMeeting(llvm::function_ref<Ruling()> judge) {
  if (stopped)
    return Ruling::Stop;
  const bool wereAdrift = divergences.areAdrift();
  const Ruling ruling = judge();
  if (!wereAdrift && divergences.areAdrift()) {
    Trace before = trace;
    std::erase_if(before.accesses,
                  [&](const Access &access) { return !divergences.precedesParting(access); });
    compare(before);
  }
  return ruling;
}

Ruling Judge::violated(const Violation &violation, int64_t address) {
  return ruleOnProtocol([&] {
    if (violation.fault != Fault::MissedPhase)
      return judgeViolation(context, path, trace, violation, address);
    missedPhases.emplace_back(violation, address);
    return Ruling::GoOn;
  });
}

/// Libraries let spare warps run their producer's loop. These only poll, and so are never far behind.
void Judge::judgeMissedPhases(End end) {
  for (auto &[violation, address] : missedPhases) {
    const uint32_t warp = violation.at.thread / kWarpSize;
    const auto signals = [&, since = violation.at.time](const Step &step) {
      return step.op != kNone && step.time > since && context.kernel.ops[step.op].is(model::kUsesMbarrier) &&
             context.kernel.ops[step.op].kind != model::OpKind::MbarrierWait;
    };
    if (end == End::Finished && context.plan.usesAsyncProxy && trace.lastAccesses[warp] < violation.at.time &&
        llvm::none_of(trace.steps[warp], signals))
      violation.fault = Fault::IdleWaitMissesPhase;
    judgeViolation(context, path, trace, violation, address);
  }
}

void Judge::compare(const Trace &accessed) {
  context.budget.whileJudging([&] {
    expectAlignment(context, accessed, path);
    findOutOfBounds(context, path, accessed);
    findRaces(context, path, accessed);
  });
}

void Judge::intervalEnded() {
  if (!stopped && !divergences.areAdrift())
    compare(trace);
  divergences.noteWhole();
}

Ruling Judge::allExited() {
  return ruleOnProtocol([&] { return judgeLifetimes(context, path, trace); });
}

void Judge::runEnded(End end) {
  // Barriers and mbarriers are judged as they are passed.
  for (const std::vector<Step> &steps : trace.steps)
    for (const Step &step : steps)
      if (step.op != kNone && !context.kernel.ops[step.op].is(model::kWrites))
        context.hazards.obligations.close(step.op, model::Closure::Exact);
  for (const OpId id : trace.elsewhere)
    context.hazards.obligations.close(id, model::Closure::Exact);
  judgeMissedPhases(end);
  if (end == End::AtFault && !stopped && !divergences.areAdrift())
    context.ledger.record(Reason::Undecided, kNone, "why threads wait for ever");
  intervalEnded();
}

} // namespace warpcheck::simt
