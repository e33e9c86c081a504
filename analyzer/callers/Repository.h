#pragma once

#include "analyzer/callers/Mentions.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::callers {

/// The text files of a repository. Folders are listed and files read only when a search gets to them, since
/// most searches end near their start.
class Repository {
public:
  enum class Language : uint8_t { Cpp, Python, Other };

  struct File {
    std::string path;
    Language language = Language::Other;
    std::string text;

    /// In another language, every word counts as used.
    const Mentions &mentions();
    std::optional<Mentions> known;
  };

  explicit Repository(std::string root) : root(std::move(root)) {}

  File &file(const std::string &path);
  const std::vector<std::string> &filesIn(const std::string &folder) { return list(folder).files; }
  /// Whether `test` holds for some file, trying those near `start` first. Nothing if the repository is too
  /// large to tell.
  std::optional<bool> anyFile(const File &start, llvm::function_ref<bool(File &)> test);

private:
  struct Folder {
    std::vector<std::string> files;
    std::vector<std::string> folders;
  };

  const Folder &list(const std::string &folder);
  bool anyUnder(const std::string &folder, llvm::StringRef except, llvm::function_ref<bool(File &)> test);
  bool isTooLarge() const;

  std::string root;
  std::map<std::string, Folder> folders;
  std::map<std::string, File> files;
  size_t bytes = 0;
  size_t entries = 0;
};

} // namespace warpcheck::callers
