#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// Records what all analyses of this input rest on: its launches, the user's facts and the kernel's
/// assertions. Facts that contradict each other would make every analysis silent, so they are a gap.
void recordPremises(const KernelInput &input, model::Ledger &ledger);

} // namespace warpcheck::checkers
