#pragma once

#include <llvm/ADT/StringSet.h>

namespace clang {
class Preprocessor;
namespace tidy {
class ClangTidyContext;
} // namespace tidy
} // namespace clang

namespace warpcheck::clangd {

/// What `.clangd` and `.clang-tidy` ask for a file's diagnostics, by the names of checks. Ours reach the
/// editor past clangd's own filter.
struct Wishes {
  llvm::StringSet<> hidden;
  llvm::StringSet<> errors;
  bool showsVerdicts = true;
};

/// For the unit that clangd has just parsed on this thread.
Wishes wishesFor(clang::tidy::ClangTidyContext &checks, const clang::Preprocessor &preprocessor);

/// Takes the list that clangd compares a diagnostic with. True if that is the probe of wishesFor().
bool answersProbe(const llvm::StringSet<> &suppressed);

} // namespace warpcheck::clangd
