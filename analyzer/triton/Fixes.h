#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/triton/Lower.h"

namespace warpcheck::triton {

/// Widens the index of an overflow at its root, or at the products where that would break the kernel's types.
void addFix(const Lowered &lowered, report::Finding &finding);

} // namespace warpcheck::triton
