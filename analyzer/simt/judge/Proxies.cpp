#include "analyzer/simt/judge/Proxies.h"

namespace warpcheck::simt {
namespace {

using model::FenceMode;

const Clock &clockAt(Touch touch) { return *(*touch.access->clocks)[touch.lane]; }

/// Whether a thread of `warp` runs such a fence after the one and before the other.
bool fencesBetween(const Trace &trace, Budget &budget, uint32_t warp, FenceMode mode, Touch earlier,
                   Touch later) {
  const std::vector<FenceMark> &marks = trace.fences[warp];
  for (auto mark = std::ranges::upper_bound(marks, earlier.access->time, {}, &FenceMark::time);
       mark != marks.end() && mark->time < later.access->time; ++mark) {
    budget.spend(1);
    const auto liesBetween = [&](unsigned lane) {
      const Moment fence{kNone, (warp * kWarpSize) + lane, mark->time};
      return hasLane(mark->lanes, lane) && fence.isVisibleTo(later.thread(), clockAt(later)) &&
             (mode != FenceMode::AsyncProxy ||
              trace.isOver(*earlier.access, earlier.lane, fence.thread, *(*mark->clocks)[lane], fence.time));
    };
    if (mark->mode == mode && (liesBetween(earlier.lane) || llvm::any_of(llvm::seq(kWarpSize), liesBetween)))
      return true;
  }
  return false;
}

bool hasProxyFence(const Trace &trace, Budget &budget, Touch earlier, Touch later) {
  const auto fencesIn = [&](uint32_t warp) {
    return fencesBetween(trace, budget, warp, FenceMode::AsyncProxy, earlier, later);
  };
  return fencesIn(earlier.thread() / kWarpSize) ||
         llvm::any_of(llvm::seq<uint32_t>(trace.fences.size()), fencesIn);
}

/// Whether all that `later` knows of the loading thread is that it has got as far as its warp's next arrival.
bool followsFirstArrival(const Plan &plan, const Trace &trace, Touch load, Touch later) {
  const std::vector<Step> &steps = trace.steps[load.thread() / kWarpSize];
  const auto arrival = std::find_if(std::ranges::upper_bound(steps, load.access->time, {}, &Step::time),
                                    steps.end(), [&](const Step &step) {
                                      return step.op != kNone &&
                                             plan.kernel.ops[step.op].kind == model::OpKind::MbarrierArrive;
                                    });
  return arrival != steps.end() && load.thread() != later.thread() &&
         clockAt(later)[load.thread()] <= arrival->time;
}

} // namespace

bool isOrdered(const Trace &trace, Touch earlier, Touch later) {
  if (earlier.access->completion == Completion::Commit && later.access->completion == Completion::Commit &&
      Moment{kNone, earlier.thread(), earlier.access->time}.isVisibleTo(later.thread(), clockAt(later)))
    return true;
  return trace.isOver(*earlier.access, earlier.lane, later.thread(), clockAt(later), later.access->time);
}

std::optional<Fault> missingFence(const Plan &plan, const Trace &trace, Budget &budget, Touch earlier,
                                  Touch later) {
  const Access &first = *earlier.access;
  const Access &second = *later.access;
  if (plan.kernel.objects[second.object].space == model::Space::Tensor) {
    const bool needsFence = first.firstThread != second.firstThread &&
                            plan.kernel.ops[second.op].kind == model::OpKind::TensorAccess;
    return needsFence && !fencesBetween(trace, budget, second.firstThread / kWarpSize,
                                        FenceMode::AfterThreadSync, earlier, later)
               ? std::optional(Fault::MissingThreadSyncFence)
               : std::nullopt;
  }
  if (first.isWide || !second.isWide)
    return std::nullopt;
  std::optional<Fault> fault;
  if (first.writes && first.completion == Completion::Immediate)
    fault = Fault::MissingProxyFence;
  else if (first.completion == Completion::CopyGroup)
    fault = Fault::UnfencedCopy;
  else if (!first.writes && plan.lateLoads[first.op] && followsFirstArrival(plan, trace, earlier, later))
    fault = Fault::RefilledUnderLoad;
  return fault && !hasProxyFence(trace, budget, earlier, later) ? fault : std::nullopt;
}

} // namespace warpcheck::simt
