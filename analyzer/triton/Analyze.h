#pragma once

#include "analyzer/report/Finding.h"
#include "checkers/Options.h"

namespace warpcheck::triton {

/// Analyses the Triton kernels of a Python file. It reads the modules that the file imports from its own
/// package, and runs none of them. A file that cannot be read or parsed gives an error in the result.
report::UnitResult analyzeFile(const std::string &path, const Options &options);

} // namespace warpcheck::triton
