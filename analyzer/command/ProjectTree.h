#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

namespace warpcheck::command {

/// The folder of the git repository that holds this canonical path, with all submodules; empty if none does.
std::string repositoryOf(llvm::StringRef file);

/// The file's repository, or else the current folder if it lies there, or else its own.
std::string projectRootOf(llvm::StringRef file);

/// Hidden folders and Python environments do.
bool holdsOtherProjects(llvm::StringRef folder);

/// A search for a file's name in a project's tree. As a path, `ROOT/**/NAME`, it can stand among a result's
/// inputs.
struct TreeSearch {
  llvm::StringRef root;
  llvm::StringRef name;

  static std::optional<TreeSearch> of(llvm::StringRef path);
  std::string path() const;
};

/// The files of a project, to find a header that no flag leads to.
class ProjectTree {
public:
  /// Passes over the folders that hold other projects.
  explicit ProjectTree(llvm::StringRef root);

  /// The file whose path ends in `included` and that lies nearest to `includer`; empty if there is none.
  std::string find(llvm::StringRef included, llvm::StringRef includer) const;
  std::vector<std::string> filesNamed(llvm::StringRef name) const { return byName.lookup(name); }

private:
  llvm::StringMap<std::vector<std::string>> byName;
};

} // namespace warpcheck::command
