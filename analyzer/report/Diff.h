#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

namespace warpcheck::report {

/// A unified diff, as `git apply` takes it. The edits do not overlap. Paths inside `directory` are relative
/// to it.
std::string diffOf(std::vector<Edit> edits, llvm::StringRef directory, support::Sources &sources);

} // namespace warpcheck::report
