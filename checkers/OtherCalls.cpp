#include "checkers/OtherCalls.h"

#include <llvm/ADT/STLExtras.h>

namespace warpcheck::checkers {

void noteOtherCalls(const KernelInput &input, KernelOutput &output,
                    void (*analysis)(const KernelInput &, KernelOutput &)) {
  if (input.hypothetical.empty())
    return;
  KernelOutput aside{.findings = output.findings};
  analysis({input.kernel, input.hypothetical, input.options}, aside);
  output.solverSeconds += aside.solverSeconds;
  for (report::Finding &finding : llvm::drop_begin(aside.findings, output.findings.size())) {
    if (std::ranges::count(output.findings, finding.location, &report::Finding::location) != 0)
      continue;
    finding.level = report::Level::Note;
    finding.rank = report::kRankOfUnlikelyInputs;
    finding.notes.push_back(
        {finding.location, "the calls in this program do not lead to that; other arguments would"});
    output.findings.push_back(std::move(finding));
  }
}

} // namespace warpcheck::checkers
