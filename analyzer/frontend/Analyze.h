#pragma once

#include "analyzer/model/Options.h"
#include "analyzer/report/Finding.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::project {
class KernelMemo;
} // namespace warpcheck::project

namespace warpcheck::frontend {

/// Analyses the user's kernels in a parsed CUDA device pass. This is the entry point of every front door. It
/// reports nothing through Clang's diagnostics, and an error in a function costs only the kernels that use
/// it. A kernel that `memo` knows is not run again.
report::UnitResult analyzeUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                               const Options &options, project::KernelMemo *memo = nullptr);

} // namespace warpcheck::frontend
