#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class Decl;
class Preprocessor;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// Clang leaves these to each user of a precompiled header, however much of it they use.
void instantiateVirtualFunctions(clang::Sema &sema);

/// Call before a precompiled header of `parsed` is written. Its users then load only what they refer to.
void prepareLazyLoading(clang::Sema &sema, llvm::ArrayRef<clang::Decl *> parsed);

/// For a unit whose precompiled header was so prepared. If that has only libraries, it is left out of the
/// traversal scope.
void leaveLibrariesUnloaded(clang::ASTContext &context, clang::Preprocessor &preprocessor);

} // namespace warpcheck::frontend
