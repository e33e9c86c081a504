#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// The seven checks that rest on running a block: one exploration serves them all.
void checkSynchronization(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
