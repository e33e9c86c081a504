#pragma once

#include "analyzer/report/Finding.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Finds out what Clang has dropped while it recovered from errors. The tree keeps no trace of that, so this
/// compares it with the text.
class Losses {
public:
  /// Call this before the main file is entered.
  void watch(clang::Preprocessor &preprocessor);
  /// `function` is null outside all functions.
  void noteError(const clang::FunctionDecl *function, clang::SourceLocation place);
  /// Call this once the unit is parsed and while its AST lives.
  void read(const clang::ASTContext &context);

  /// The places of kernels that are in the text and not in the tree.
  llvm::ArrayRef<report::Location> lostKernels() const { return lost; }
  /// Gives a gap to each kernel that an erring function names more often than it launches it. Returns whether
  /// one of them has no instantiation, perhaps for just that reason.
  bool recordLostLaunches(llvm::MutableArrayRef<report::KernelVerdict> kernels) const;

private:
  struct Erring {
    const clang::FunctionDecl *function = nullptr;
    std::vector<clang::SourceLocation> errors;
    report::KernelVerdict::Span span;
    std::string text; ///< with the macros in which its errors lie
  };

  std::vector<clang::SourceLocation> kernelMarks;
  std::vector<Erring> erring;
  bool hasErrors = false;
  std::vector<report::Location> lost;
};

} // namespace warpcheck::frontend
