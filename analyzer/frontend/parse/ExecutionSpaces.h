#pragma once

#include "analyzer/frontend/parse/Repairs.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>

namespace clang {
class Decl;
class FunctionDecl;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// To Clang `__host__` and `__device__` are part of a function's signature. nvcc merges those of all its
/// declarations, passes them on to specializations, and infers or ignores them on some functions. This finds
/// the attributes that Clang needs to be given in order to agree.
class ExecutionSpaces {
public:
  /// Call this with each of the parse's diagnostics.
  void note(const clang::Diagnostic &diagnostic, bool isNote);

  /// Call this at the end of the unit, with its top-level declarations.
  std::vector<Repair> repairs(clang::Sema &sema, llvm::ArrayRef<clang::Decl *> parsed) const;

private:
  void repair(clang::Sema &sema, clang::FunctionDecl &function, std::vector<Repair> &repairs) const;

  struct Error {
    unsigned id = 0;
    clang::SourceLocation location;
  };
  Error last;
  /// By the place of a function: the errors that name it as being for the wrong side.
  llvm::DenseMap<clang::SourceLocation, std::vector<Error>> refused;
};

} // namespace warpcheck::frontend
