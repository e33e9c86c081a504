#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <set>

namespace warpcheck::driver {

/// Analyses a unit again for overflows in the kernels of these names, with these texts in place of the files
/// at those canonical paths.
using Reanalysis = llvm::function_ref<report::UnitResult(const std::map<std::string, std::string> &texts,
                                                         const std::set<std::string> &kernels)>;

/// Keeps a fix of an overflow only if with it the unit compiles, and its kernels have no wrap left but those
/// of findings without a fix. A fix that leaves a wrap is extended by the fix for that. Failing this, the
/// finding's next fix is tried, and the last is withdrawn with a note. One fix remains, or an unsafe one and
/// a safe one.
///
/// All fixes are tried together, so one reanalysis is enough unless some fail. Each runs in a worker of its
/// own, whose crash or time limit costs only the fixes. `sources` holds the texts that gave `result`.
void checkOverflowFixes(report::UnitResult &result, support::Sources &sources, Reanalysis reanalyse);

/// For fixes that could not be checked.
void withdrawOverflowFixes(report::UnitResult &result, const std::string &reason);

} // namespace warpcheck::driver
