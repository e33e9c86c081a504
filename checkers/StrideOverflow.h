#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// Reports 32-bit index arithmetic that wraps on a large tensor and reaches a global address.
void checkStrideOverflow(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
