#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace warpcheck::command {

/// The folder that holds the project of this canonical path: its repository with all submodules, or else the
/// current folder if it lies there, or else its own.
std::string projectRootOf(llvm::StringRef file);

/// The files of a project, to find a header that no flag leads to.
class ProjectTree {
public:
  /// Passes over hidden folders and Python environments, which hold other projects.
  explicit ProjectTree(llvm::StringRef root);

  /// The file whose path ends in `included` and that lies nearest to `includer`; empty if there is none.
  std::string find(llvm::StringRef included, llvm::StringRef includer) const;

private:
  llvm::StringMap<std::vector<std::string>> byName;
};

} // namespace warpcheck::command
