#pragma once

#include "analyzer/model/Options.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::triton {

/// Analyses the Triton kernels of a Python file. It reads the modules that the file imports from its own
/// package, and runs none of them. A file that cannot be read or parsed gives an error in the result.
report::UnitResult analyzeFile(const std::string &path, const Options &options);

} // namespace warpcheck::triton
