#include "analyzer/simt/judge/Judge.h"

#include "analyzer/simt/judge/Alignment.h"
#include "analyzer/simt/judge/Protocols.h"
#include "analyzer/simt/judge/Races.h"

namespace warpcheck::simt {

Ruling Judge::rule(llvm::function_ref<Ruling()> judge) {
  stopped = stopped || judge() == Ruling::Stop;
  return stopped ? Ruling::Stop : Ruling::GoOn;
}

Ruling Judge::blockMet(const Warps &warps, uint32_t rank, llvm::ArrayRef<Arrival> arrivals) {
  return rule([&] { return divergences.judgeMeeting(warps, rank, arrivals); });
}

Ruling Judge::mismatched(const Mismatch &mismatch) {
  return rule([&] { return divergences.judge(mismatch); });
}

Ruling Judge::violated(const Violation &violation, int64_t address) {
  return rule([&] { return judgeViolation(context, path, trace, violation, address); });
}

Ruling Judge::allExited() {
  return rule([&] { return judgeLifetimes(context, path, trace); });
}

void Judge::intervalEnded() {
  if (stopped)
    return;
  expectAlignment(context, trace, path);
  findOutOfBounds(context, path, trace);
  findRaces(context, path, trace);
}

void Judge::runEnded(End end) {
  // Barriers and mbarriers are judged as they are passed.
  for (const std::vector<Step> &steps : trace.steps)
    for (const Step &step : steps)
      if (step.op != kNone && !context.kernel.ops[step.op].is(model::kWrites))
        context.hazards.obligations.close(step.op, model::Closure::Exact);
  for (const OpId id : trace.elsewhere)
    context.hazards.obligations.close(id, model::Closure::Exact);
  if (end != End::Trapped)
    intervalEnded();
}

} // namespace warpcheck::simt
