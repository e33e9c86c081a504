#pragma once

#include "analyzer/intake/KernelSink.h"
#include "analyzer/model/Options.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Hands the user's kernels in a parsed CUDA device pass to `sink`. An error in a function costs only the
/// kernels that use it. The result holds what went wrong with the unit as a whole.
report::UnitResult lowerUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                             const Options &options, intake::KernelSink &sink);

} // namespace warpcheck::frontend
