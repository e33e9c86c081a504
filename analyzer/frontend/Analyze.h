#pragma once

#include "analyzer/report/Finding.h"
#include "checkers/Options.h"

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// An error that Clang reported in a function or a template. Clang drops some broken statements without a
/// trace, so the AST alone does not show every such function.
struct FunctionError {
  const clang::FunctionDecl *function;
  std::string message;
};

/// Analyses the user's kernels in a parsed CUDA device pass. This is the entry point of every front door. It
/// reports nothing through Clang's diagnostics, and an error in a function costs only the kernels that use
/// it.
report::UnitResult analyzeUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                               const Options &options, llvm::ArrayRef<FunctionError> errors = {});

} // namespace warpcheck::frontend
