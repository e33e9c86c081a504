#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/driver/Driver.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::driver {

// The entry points of every front door. Their verdicts are still to be concluded; see Conclude.h.

/// Reads and analyses one CUDA or Triton file. The result has canonical paths.
report::UnitResult analyzeFile(const command::Unit &unit, const Request &request);

/// For the device pass of a CUDA unit that another tool has just parsed on this thread. It reports nothing
/// through Clang's diagnostics.
report::UnitResult analyzeParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                     const Request &request);

} // namespace warpcheck::driver
