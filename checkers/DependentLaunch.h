#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

void checkDependentLaunch(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
