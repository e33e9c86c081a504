// Reads from the trace what the classifier needs to know of a conflict.
#include "analyzer/model/Induction.h"
#include "analyzer/simt/judge/Endpoints.h"
#include "analyzer/simt/judge/Races.h"

namespace warpcheck::simt {
namespace {

/// Whether `a` comes before `b` in the program, whichever warp the run happened to step first.
bool comesFirst(const model::Kernel &kernel, const Access &a, const Access &b) {
  const BlockId blockA = kernel.ops[a.op].block;
  const BlockId blockB = kernel.ops[b.op].block;
  for (const auto [loopA, loopB, iterationA, iterationB] :
       llvm::zip(loopsAround(kernel, blockA), loopsAround(kernel, blockB), a.iterations, b.iterations))
    if (loopA == loopB && iterationA != iterationB)
      return iterationA < iterationB;
  // The roles of a pipeline count the same rounds, each in a loop of its own.
  if ((a.isWide || b.isWide) && kernel.blocks[blockA].loop != kNone && kernel.blocks[blockB].loop != kNone &&
      a.iterations[0] != b.iterations[0])
    return a.iterations[0] < b.iterations[0];
  if (blockA != blockB)
    return blockA < blockB;
  const std::vector<OpId> &ops = kernel.blocks[blockA].ops;
  return llvm::find(ops, a.op) <= llvm::find(ops, b.op);
}

/// The steps that a touch's thread took before it, latest first, or after it, earliest first.
std::vector<Step> stepsFrom(const Trace &trace, Touch touch, bool forward) {
  std::vector<Step> steps;
  llvm::copy_if(trace.steps[touch.thread() / kWarpSize], std::back_inserter(steps), [&](const Step &step) {
    return step.op != kNone && hasLane(step.lanes, touch.lane) && (step.time > touch.access->time) == forward;
  });
  if (!forward)
    std::ranges::reverse(steps);
  return steps;
}

/// A jump that the second thread took, after the first access's place, and that skipped a barrier.
OpId findJump(const Context &context, const Trace &trace, Touch first, Touch second) {
  const model::Kernel &kernel = context.kernel;
  const bool sameWarp = first.access->firstThread == second.access->firstThread;
  for (const Step &step : stepsFrom(trace, second, false)) {
    const model::Op &op = kernel.ops[step.op];
    if (op.kind == model::OpKind::Barrier)
      break;
    const auto skipped = context.plan.skippedBarriers.find(step.op);
    if (skipped == context.plan.skippedBarriers.end() ||
        (!sameWarp && kernel.ops[skipped->second].kind == model::OpKind::WarpSync))
      continue;
    const Access barrier{.op = skipped->second, .iterations = step.iterations};
    if (comesFirst(kernel, *first.access, barrier))
      return step.op;
  }
  return kNone;
}

OpId lastWaitOf(const model::Kernel &kernel, const Trace &trace, Touch touch) {
  for (const Step &step : stepsFrom(trace, touch, false))
    if (kernel.ops[step.op].kind == model::OpKind::MbarrierWait)
      return step.op;
  return kNone;
}

/// One thread commonly arrives for its warpgroup.
OpId releaseAfter(const model::Kernel &kernel, const Trace &trace, Touch touch) {
  const uint32_t own = touch.thread() / kWarpSize;
  const uint32_t first =
      own - (touch.thread() % trace.threadsPerBlock / kWarpSize % model::kWarpsPerWarpgroup);
  for (const uint32_t warp : {own, first})
    for (const Step &step : trace.steps[warp])
      if (step.op != kNone && step.time > touch.access->time &&
          kernel.ops[step.op].kind == model::OpKind::MbarrierArrive)
        return step.op;
  return kNone;
}

/// The threads that a touch's thread has synchronized with since the block last did.
std::optional<Group> groupOf(const Context &context, const Trace &trace, Touch touch) {
  Group group;
  for (const Step &step : stepsFrom(trace, touch, true))
    if (const model::Op &op = context.kernel.ops[step.op];
        op.is(model::kOrders) && group.synchronizer == kNone)
      group.synchronizer = step.op;
  const auto next = std::ranges::upper_bound(trace.blockBarriers, touch.access->time);
  const Time since = next == trace.blockBarriers.begin() ? 1 : *std::prev(next);
  const uint32_t firstThread = touch.thread() - (touch.thread() % trace.threadsPerBlock);
  const Clock &clock = *trace.clockOf(touch.thread());
  group.threads.resize(trace.threadsPerBlock);
  for (uint32_t thread = 0; thread < trace.threadsPerBlock; ++thread)
    group.threads[thread] = clock[firstThread + thread] > since;
  if (group.synchronizer == kNone || group.threads.count() < 2)
    return std::nullopt;
  return group;
}

} // namespace

Conflict describeConflict(const Context &context, const Trace &trace, Touch a, Touch b) {
  if (!comesFirst(context.kernel, *a.access, *b.access))
    std::swap(a, b);
  Conflict conflict{endpointOf(trace, *a.access, a.lane), endpointOf(trace, *b.access, b.lane)};
  if (a.access->isWide || b.access->isWide) {
    conflict.lastWait = lastWaitOf(context.kernel, trace, b);
    conflict.release = a.access->writes ? kNone : releaseAfter(context.kernel, trace, a);
  }
  conflict.jump = findJump(context, trace, a, b);
  if (conflict.jump != kNone)
    conflict.skippedBarrier = context.plan.skippedBarriers.at(conflict.jump);
  const std::optional<Group> first = groupOf(context, trace, a);
  const std::optional<Group> second = groupOf(context, trace, b);
  conflict.usesGroupBarrier = first && first->threads.count() > kWarpSize && !first->threads.all();
  if (first && second && conflict.first.rank == conflict.second.rank &&
      !first->threads.anyCommon(second->threads))
    conflict.groups = {*first, *second};
  return conflict;
}

} // namespace warpcheck::simt
