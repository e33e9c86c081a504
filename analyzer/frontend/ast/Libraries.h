#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Tells library code from the user's. A header under an -I folder is the user's even if a pragma makes it a
/// system header, as in a checkout of CCCL.
class Libraries {
public:
  explicit Libraries(const clang::Preprocessor &preprocessor);

  bool contain(clang::SourceLocation location);

private:
  struct Folder {
    std::string prefix;
    bool isSystem;
  };

  const clang::SourceManager &sources;
  std::vector<Folder> folders; ///< the longest first
  llvm::DenseMap<clang::FileID, bool> known;
};

} // namespace warpcheck::frontend
