#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

/// torn-publication: another block can see a flag without the payload that it announces.
void checkTornPublication(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
