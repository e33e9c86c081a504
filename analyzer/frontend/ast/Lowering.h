#pragma once

#include "analyzer/frontend/ast/Reach.h"

#include <llvm/Support/Error.h>

#include <memory>

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Replays some kernels of a parsed unit, and what they need, into Clang's code generator.
class Lowering {
public:
  /// None of the kernels may reach an error.
  Lowering(clang::ASTContext &context, clang::Preprocessor &preprocessor, Reach &reach,
           llvm::ArrayRef<const clang::FunctionDecl *> kernels, double budget);
  ~Lowering();

  /// The model of one of those kernels.
  llvm::Expected<model::Kernel> lower(const clang::FunctionDecl &kernel);

private:
  class State;
  std::unique_ptr<State> state;
};

} // namespace warpcheck::frontend
