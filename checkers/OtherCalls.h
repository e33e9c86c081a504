#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// Runs `analysis` on the launches that the program never makes. What it finds beyond the warnings in
/// `output` gives notes, and has no bearing on the verdict.
void noteOtherCalls(const KernelInput &input, KernelOutput &output,
                    void (*analysis)(const KernelInput &, KernelOutput &));

} // namespace warpcheck::checkers
