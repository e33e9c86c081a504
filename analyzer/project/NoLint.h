#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

namespace warpcheck::project {

/// Suppresses the findings that one of clang-tidy's suppression comments covers. A region that is opened and
/// never closed suppresses nothing and is an error, as it is there.
void applyNoLint(report::UnitResult &result, support::Sources &sources);

/// The comments in these files that name warpcheck and cover none of the findings, each as a note.
std::vector<report::Note> unusedNoLint(const report::UnitResult &result, const std::set<std::string> &files,
                                       support::Sources &sources);

} // namespace warpcheck::project
