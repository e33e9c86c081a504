#include "analyzer/frontend/fixes/OwnFiles.h"

#include "analyzer/support/Files.h"

#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::frontend {
namespace {

constexpr std::array kVendorFolders{"third_party", "third-party", "thirdparty",   "3rdparty", "3rd_party",
                                    "external",    "externals",   "extern",       "vendor",   "vendored",
                                    "deps",        "_deps",       "site-packages"};
/// What the top folder of a project holds.
constexpr std::array kProjectMarks{".git", "LICENSE", "LICENSE.txt", "LICENSE.TXT", "LICENSE.md", "COPYING"};

} // namespace

OwnFiles::OwnFiles(const clang::Preprocessor &preprocessor)
    : sources(preprocessor.getSourceManager()), libraries(preprocessor),
      mainFile(pathOf(sources.getMainFileID())) {}

bool OwnFiles::contain(clang::SourceLocation location) {
  if (location.isInvalid() || libraries.contain(location))
    return false;
  const clang::FileID file = sources.getFileID(sources.getExpansionLoc(location));
  const auto [entry, isNew] = known.try_emplace(file);
  if (isNew) {
    const std::string path = pathOf(file);
    entry->second = !path.empty() && !isVendored(path);
  }
  return entry->second;
}

std::string OwnFiles::pathOf(clang::FileID file) const {
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry)
    return {};
  llvm::SmallString<256> path(entry->getName());
  sources.getFileManager().makeAbsolutePath(path);
  return support::canonicalPath(path);
}

/// Only the folders that the unit's own file is not in count, so a library's own units can still fix it.
bool OwnFiles::isVendored(llvm::StringRef path) const {
  namespace paths = llvm::sys::path;
  for (llvm::StringRef folder = paths::parent_path(path);
       paths::has_relative_path(folder) && !mainFile.starts_with(folder.str() + "/");
       folder = paths::parent_path(folder))
    if (llvm::is_contained(kVendorFolders, paths::filename(folder).lower()) ||
        llvm::any_of(kProjectMarks,
                     [&](const char *mark) { return llvm::sys::fs::exists(folder + "/" + mark); }))
      return true;
  return false;
}

} // namespace warpcheck::frontend
