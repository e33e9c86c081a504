#include "analyzer/driver/Conclude.h"

#include "analyzer/callers/Unused.h"
#include "analyzer/model/Reasons.h"
#include "analyzer/report/Folding.h"
#include "analyzer/report/Merge.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::driver {
namespace {

using model::Reason;
using report::Status;

void recordHiddenStops(model::Ledger &ledger, llvm::ArrayRef<report::Finding> findings) {
  model::Ledger hidden;
  for (const model::Entry &entry : ledger) {
    const auto shows = [&](const report::Finding &finding) {
      return report::isActiveWarning(finding) && finding.location == entry.place &&
             finding.rule == entry.detail;
    };
    if (entry.reason == Reason::StoppedAtFinding && llvm::none_of(findings, shows))
      hidden.record(Reason::HiddenStop, entry.place, entry.detail);
  }
  ledger.merge(hidden);
}

/// From the counts alone, so that an instantiation is accounted for wherever it was dropped.
void recordInstantiations(report::KernelVerdict &kernel) {
  model::Ledger &ledger = kernel.coverage;
  if (kernel.instantiationsRun == 0 && !ledger.hasGap() && kernel.instantiations == 0)
    ledger.record(Reason::NeverInstantiated, {}, kernel.name);
  else if (kernel.instantiationsRun == 0 && !ledger.hasGap())
    ledger.record(Reason::OnlyTraps);
  else if (kernel.instantiationsRun > 0 &&
           kernel.instantiationsRun + kernel.instantiationsTrapping < kernel.instantiations)
    ledger.record(Reason::InstantiationsSampled, {},
                  llvm::formatv("{0} of {1}", kernel.instantiationsRun, kernel.instantiations));
}

/// Other gaps are of an analysis, which has weighed them itself.
bool leavesCodeUnseen(const model::Entry &entry) {
  constexpr std::array kOfAnalyses{Reason::StepBudget,     Reason::Approximated, Reason::Undecided,
                                   Reason::Unreached,      Reason::LongLoop,     Reason::EndlessLoop,
                                   Reason::UntracedPointer};
  return model::traitsOf(entry.reason).weight == model::Weight::Gap &&
         !llvm::is_contained(kOfAnalyses, entry.reason);
}

Status statusOf(const report::KernelVerdict &kernel) {
  // One that compiles and has no model could hide anything, so it counts as partial even then.
  if (kernel.instantiationsRun == 0 && !kernel.coverage.has(Reason::NoModel))
    return Status::Skipped;
  return kernel.coverage.hasGap() ? Status::Partial : Status::Checked;
}

} // namespace

void conclude(report::UnitResult &result, llvm::function_ref<void(report::UnitResult &)> suppress,
              unsigned leastRank) {
  callers::demoteUnusedKernels(result);
  report::fold(result, [&](report::UnitResult &unfolded) {
    if (suppress)
      suppress(unfolded);
  });
  std::erase_if(result.findings, [&](const report::Finding &finding) { return finding.rank < leastRank; });
  for (report::KernelVerdict &kernel : result.kernels) {
    recordHiddenStops(kernel.coverage, result.findings);
    recordInstantiations(kernel);
    kernel.status = statusOf(kernel);
    if (llvm::any_of(kernel.coverage, leavesCodeUnseen))
      kernel.proved.clear();
  }
}

} // namespace warpcheck::driver
