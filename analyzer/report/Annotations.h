#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringRef.h>

namespace warpcheck::report {

/// GitHub's workflow commands, and the totals. GitHub shows only the first few, so the most urgent lead.
std::string toAnnotations(const UnitResult &result, llvm::StringRef root);

} // namespace warpcheck::report
