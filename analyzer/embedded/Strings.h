#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::embedded {

using AnalyzeCuda = llvm::function_ref<report::UnitResult(const command::Unit &)>;

/// Analyses each string that the Python file hands to a CUDA compiler as a unit of its own, and moves the
/// results to where the text is written. Kernels in any other string are declared with a gap.
report::UnitResult analyzeStrings(const command::Unit &python, AnalyzeCuda analyze);

} // namespace warpcheck::embedded
