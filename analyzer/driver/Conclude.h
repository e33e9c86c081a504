#pragma once

#include "analyzer/report/Finding.h"

namespace warpcheck::driver {

/// Gives each kernel its status, and is the only code that does. A kernel is `checked` if a check ran on some
/// instantiation and its ledger has no gap. Call it once, after units are merged and findings suppressed: a
/// finding that nobody will see cannot excuse what was left unjudged because of it.
void conclude(report::UnitResult &result);

} // namespace warpcheck::driver
