#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

namespace warpcheck::project {

/// Suppresses the findings that one of clang-tidy's suppression comments covers. A region that is opened and
/// never closed suppresses nothing and is an error, as it is there.
void applyNoLint(report::UnitResult &result, support::Sources &sources);

} // namespace warpcheck::project
