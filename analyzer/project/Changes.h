#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>

namespace warpcheck::project {

/// The lines of the working tree that differ from a git revision.
class Changes {
public:
  /// Asks git, in the repository that holds `directory`. Untracked files count as changed throughout.
  static llvm::Expected<Changes> since(llvm::StringRef revision, llvm::StringRef directory);

  /// Reads `git diff -U0 --no-prefix` for the repository at `root`.
  static Changes fromDiff(llvm::StringRef diff, llvm::StringRef root);

  /// Keeps the kernels that a change touches, in their own lines, a function that they call, their
  /// surroundings or a place that one of their findings names, and keeps all findings of those.
  void keepTouched(report::UnitResult &result) const;

private:
  bool touches(const report::KernelVerdict::Span &span) const;
  bool touches(const report::Finding &finding) const;

  /// A removal lies between two lines, and has `last` one less than `first`.
  struct Hunk {
    uint32_t first = 0;
    uint32_t last = 0;
  };
  std::map<std::string, std::vector<Hunk>> files;
  std::vector<std::string> wholeFolders; ///< submodules whose old commit is not at hand
};

} // namespace warpcheck::project
