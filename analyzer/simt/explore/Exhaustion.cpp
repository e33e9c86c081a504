#include "analyzer/simt/explore/Exhaustion.h"

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;
using model::Reason;
using model::Space;
using model::Special;

bool showsSchedule(const Plan &plan, OpId id) {
  const Op &op = plan.kernel.ops[id];
  if (op.is(model::kScalarAccess) && plan.pointsTo.mayBeIn(op.address(), Space::Shared))
    return (op.kind == OpKind::Atomic || op.ordering != model::Ordering::Plain || plan.spins[id]) &&
           (plan.needsResult[id] || plan.needsStoredValue[id]);
  return plan.needsResult[id] && (op.kind == OpKind::ActiveMask || op.kind == OpKind::Elect);
}

bool showsPlacement(const Plan &plan, OpId id) {
  const model::Kernel &kernel = plan.kernel;
  const Op &op = kernel.ops[id];
  if (!plan.needsResult[id])
    return false;
  if (op.kind == OpKind::Special)
    return op.as<Special>() >= Special::ClusterX && op.as<Special>() != Special::Lane &&
           op.as<Special>() != Special::DynamicSharedSize;
  const auto isBuffer = [&](OpId operand) {
    return kernel.ops[model::withoutCasts(kernel, operand)].has(model::kPointer) &&
           plan.pointsTo.mayBeGlobal(operand);
  };
  return op.is(model::kCompares) ? llvm::all_of(op.operands, isBuffer)
                                 : (op.kind == OpKind::And || op.is(model::kDivides | model::kShifts)) &&
                                       llvm::any_of(op.operands, isBuffer);
}

} // namespace

void recordSampledState(const Plan &plan, model::Recorder &ledger) {
  for (const auto [id, op] : llvm::enumerate(plan.kernel.ops))
    if (op.block != kNone && showsSchedule(plan, id))
      ledger.record(Reason::StateSampled, op.site, "order of the threads");
    else if (showsPlacement(plan, id))
      ledger.record(Reason::StateSampled, op.site, "placement of the block and its buffers");
}

bool mayBeExhaustive(const Plan &plan, const model::Ledger &ledger) {
  // These assume away the very collisions that a proof is about.
  constexpr std::array kBegging{Reason::LargeStride, Reason::OwnRow, Reason::DistinctIndices};
  return !plan.usesAsyncProxy && !plan.spansCluster && ledger.hasOnlyAssumptions() &&
         llvm::none_of(kBegging, [&](Reason reason) { return ledger.has(reason); }) &&
         llvm::none_of(plan.kernel.ops, [](const Op &op) {
           return op.block != kNone && (op.is(model::kUsesMbarrier) || op.kind == OpKind::Unmodelled);
         });
}

} // namespace warpcheck::simt
