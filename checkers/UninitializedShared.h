#pragma once

#include "checkers/Check.h"

namespace warpcheck::checkers {

void checkUninitializedShared(const KernelInput &input, KernelOutput &output);

} // namespace warpcheck::checkers
