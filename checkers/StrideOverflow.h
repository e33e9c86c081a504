#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// Reports 32-bit index arithmetic that wraps on a large tensor and reaches a global address.
void checkStrideOverflow(const KernelInput &input, KernelOutput &output);

/// Adds `other` to the finding among `known` that blames one of the same operators in another instantiation
/// of the kernel. Returns whether there is one.
bool absorbOverflow(llvm::MutableArrayRef<report::Finding> known, const report::Finding &other);

} // namespace warpcheck::checkers
