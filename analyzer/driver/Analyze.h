#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/driver/Driver.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::driver {

// The entry points of every front door. Their results have canonical paths, and verdicts that are still to be
// concluded; see Conclude.h.

/// Checking the fixes of overflows takes another parse; see FixCheck.h.
enum class Fixes : uint8_t { Checked, Unchecked };

/// Reads and analyses one CUDA or Triton file. The fixes of CUDA in Python strings are always checked.
report::UnitResult analyzeFile(const command::Unit &unit, const Request &request,
                               Fixes fixes = Fixes::Checked);

/// For a result of analyzeFile() whose fixes are unchecked.
void checkFixes(report::UnitResult &result, const command::Unit &unit, const Request &request);

/// For the device pass of a CUDA unit that another tool has just parsed on this thread. It reports nothing
/// through Clang's diagnostics.
report::UnitResult analyzeParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                     const Request &request, Fixes fixes);

} // namespace warpcheck::driver
