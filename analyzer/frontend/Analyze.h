#pragma once

#include "analyzer/report/Finding.h"
#include "checkers/Options.h"

namespace clang {
class ASTContext;

class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Analyses the user's kernels in a parsed CUDA device pass. This is the entry point of every front door. It
/// reports nothing through Clang's diagnostics, and an error in a function costs only the kernels that use
/// it.
report::UnitResult analyzeUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                               const Options &options);

} // namespace warpcheck::frontend
