#pragma once

#include "analyzer/project/Cache.h"
#include "analyzer/project/CodeLines.h"

#include <map>

namespace warpcheck::project {

/// The results of units. One outlasts edits to the comments and blank lines of its project's C++ files, such
/// as a new suppression in a header that all units read: its places then follow their lines.
class UnitCache {
public:
  explicit UnitCache(Cache &cache) : cache(cache) {}

  /// `root` is the folder of the unit's project.
  std::optional<report::UnitResult> find(llvm::StringRef request, llvm::StringRef root);
  void store(llvm::StringRef request, llvm::StringRef root, const report::UnitResult &result);

private:
  /// Null unless the cache has seen a file with these contents.
  const CodeLines *codeOf(uint64_t contents);
  /// Of the file as it is now, which the cache then has seen. Null unless it is a C++ file of the project.
  const CodeLines *codeOf(const std::string &input, llvm::StringRef root);

  Cache &cache;
  llvm::StringMap<std::string> paths; ///< canonical, by input; empty for what is no C++ file
  std::map<uint64_t, std::optional<CodeLines>> byContents;
};

} // namespace warpcheck::project
