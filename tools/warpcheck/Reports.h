#pragma once

#include "analyzer/report/Finding.h"
#include "tools/warpcheck/Arguments.h"

namespace warpcheck::cli {

/// Writes each report that the arguments ask for. One that cannot be written does not stop the others.
/// `shard` is the state that `merge` needs, if this run is a shard.
llvm::Error writeReports(report::UnitResult result, const Arguments &arguments, llvm::StringRef shard);

} // namespace warpcheck::cli
