#pragma once

namespace clang {
class ASTContext;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// Clang leaves these to each user of a precompiled header, however much of it they use.
void instantiateVirtualFunctions(clang::Sema &sema);

/// Call before a precompiled header is written. Its users then load only what they refer to.
void prepareLazyLoading(clang::Sema &sema);

/// For a unit whose precompiled header was so prepared. Its libraries are left out of the traversal scope.
void leaveLibrariesUnloaded(clang::ASTContext &context);

} // namespace warpcheck::frontend
