#pragma once

#include "analyzer/report/Finding.h"

namespace warpcheck::driver {

/// Lets `suppress` mark findings, weighs and folds overflows, and drops what ranks below `leastRank`. Then it
/// gives each kernel its status, and is the only code that does. A kernel is `checked` if a check ran on some
/// instantiation and its ledger has no gap; a finding that nobody will see cannot excuse what was left
/// unjudged because of it. Call it once, after units are merged.
void conclude(report::UnitResult &result, llvm::function_ref<void(report::UnitResult &)> suppress = {},
              unsigned leastRank = 0);

} // namespace warpcheck::driver
