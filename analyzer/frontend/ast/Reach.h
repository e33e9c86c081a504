#pragma once

#include "analyzer/model/Kernel.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

#include <deque>

namespace clang {
class ASTContext;
class Expr;
class FunctionDecl;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace warpcheck::frontend {

/// What the live code of one function, or the initializer of one variable, holds and names.
struct Summary {
  const clang::ValueDecl *definition = nullptr;
  std::vector<const clang::ValueDecl *> uses; ///< functions and variables with static storage
  /// The same in every instantiation: barriers, intrinsics, asm and uses of shared variables...
  std::vector<clang::SourceLocation> sensitive;
  std::vector<clang::SourceLocation> branches; ///< ...and the arms of `if` that were not folded away
  std::vector<std::pair<clang::SourceLocation, model::Jump>> jumps;
  std::vector<std::pair<clang::SourceLocation, const clang::Expr *>>
      subjects; ///< see subjectOf(); none in macros
  /// What flags decide besides: the jumps and the changes of integers and pointers that are live, and the
  /// values of flags that go into other expressions than a folded condition.
  std::vector<uint64_t> decisions;
  std::vector<const clang::Expr *> products; ///< of integers; none in macros
  std::vector<const clang::VarDecl *> locals;
  size_t size = 0;
  std::string error; ///< why no code can be generated for it
};

/// Finds what a kernel needs, without generating code.
class Reach {
public:
  explicit Reach(clang::ASTContext &context) : context(context) {}

  /// The summaries of `root`, which comes first, and of all that it uses, directly or not.
  std::vector<const Summary *> from(const clang::ValueDecl &root);

private:
  const Summary &summaryOf(const clang::ValueDecl &decl);

  clang::ASTContext &context;

  std::deque<Summary> storage;
  llvm::DenseMap<const clang::ValueDecl *, const Summary *> summaries;
};

/// The first error among `summaries`, or an empty string.
std::string firstError(llvm::ArrayRef<const Summary *> summaries);

} // namespace warpcheck::frontend
