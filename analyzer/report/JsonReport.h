#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/Support/JSON.h>

namespace warpcheck::report {

/// For scripts. Paths inside `root` are relative to it, and columns count bytes. The report of a shard
/// carries that shard's state.
std::string toJsonReport(const UnitResult &result, llvm::StringRef root, llvm::StringRef shard = {});

bool isOwnJsonReport(const llvm::json::Value &report);

} // namespace warpcheck::report
