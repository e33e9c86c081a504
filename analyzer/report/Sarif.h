#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/report/Rule.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/JSON.h>

namespace warpcheck::report {

/// A SARIF 2.1.0 log as GitHub code scanning takes it. Paths inside `root` are relative to %SRCROOT%. The log
/// of a shard carries that shard's state.
std::string toSarif(const UnitResult &result, llvm::ArrayRef<Rule> rules, llvm::StringRef root,
                    llvm::StringRef shard = {});

/// Whether toSarif() wrote this log, in this release or another.
bool isOwnSarif(const llvm::json::Value &log);

} // namespace warpcheck::report
