#pragma once

#include "analyzer/intake/KernelSink.h"

namespace warpcheck::triton {

/// Hands the Triton kernels of a Python file to `sink`. It reads the modules that the file imports from its
/// own package, and runs none of them. The result holds those inputs, and an error if the file cannot be read
/// or parsed.
report::UnitResult lowerFile(const std::string &path, intake::KernelSink &sink);

} // namespace warpcheck::triton
