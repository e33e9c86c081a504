#include "analyzer/frontend/ast/Libraries.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

namespace warpcheck::frontend {
namespace {

std::string absolute(const clang::SourceManager &sources, llvm::StringRef path) {
  llvm::SmallString<256> result(path);
  sources.getFileManager().makeAbsolutePath(result);
  llvm::sys::path::remove_dots(result, /*remove_dot_dot=*/true);
  return result.str().str();
}

} // namespace

Libraries::Libraries(const clang::Preprocessor &preprocessor) : sources(preprocessor.getSourceManager()) {
  for (const clang::DirectoryLookup &lookup : preprocessor.getHeaderSearchInfo().search_dir_range())
    if (lookup.isNormalDir())
      folders.push_back({absolute(sources, lookup.getName()) + "/", lookup.isSystemHeaderDirectory()});
  // Clang takes these for system folders, but they are how a project's own headers are guessed.
  for (const auto &entry : preprocessor.getHeaderSearchInfo().getHeaderSearchOpts().UserEntries)
    for (Folder &folder : folders)
      if (entry.Group == clang::frontend::After && folder.prefix == absolute(sources, entry.Path) + "/")
        folder.isSystem = false;
  std::ranges::sort(folders, std::greater(), [](const Folder &folder) { return folder.prefix.size(); });
}

bool Libraries::contain(clang::SourceLocation location) {
  location = sources.getExpansionLoc(location);
  if (!sources.isInSystemHeader(location))
    return false;
  const auto [entry, isNew] = known.try_emplace(sources.getFileID(location), true);
  if (isNew) {
    const std::string path = absolute(sources, sources.getFilename(location));
    const auto folder =
        llvm::find_if(folders, [&](const Folder &one) { return path.starts_with(one.prefix); });
    entry->second = folder == folders.end() || folder->isSystem;
  }
  return entry->second;
}

} // namespace warpcheck::frontend
