#pragma once

#include "analyzer/report/Finding.h"

namespace warpcheck::callers {

/// Makes notes of the overflows in kernels that no code of their repository leads to, since those get no
/// input of any size. It goes by names, and in doubt a kernel is used. Outside a repository the callers may
/// simply not have been copied, so nothing changes there. The findings must not be folded yet.
void demoteUnusedKernels(report::UnitResult &result);

} // namespace warpcheck::callers
