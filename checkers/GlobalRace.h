#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

void checkGlobalRace(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
