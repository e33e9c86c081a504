#pragma once

#include "analyzer/intake/KernelSink.h"

#include <map>

namespace warpcheck::triton {

/// Hands the Triton kernels of a Python file to `sink`. It reads the modules that the file imports from its
/// own package, and runs none of them. The result holds those inputs, and an error if the file cannot be read
/// or parsed. `replacements` holds texts, by canonical path, that are read in place of those files.
report::UnitResult lowerFile(const std::string &path, intake::KernelSink &sink,
                             const std::map<std::string, std::string> &replacements = {});

} // namespace warpcheck::triton
