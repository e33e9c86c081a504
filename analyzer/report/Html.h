#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringRef.h>

namespace warpcheck::report {

/// One page that loads nothing. Paths inside `root` are shown relative to it.
std::string toHtml(const UnitResult &result, llvm::StringRef root);

bool isOwnHtml(llvm::StringRef text);

} // namespace warpcheck::report
