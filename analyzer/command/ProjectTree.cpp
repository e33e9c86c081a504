#include "analyzer/command/ProjectTree.h"

#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <tuple>

namespace warpcheck::command {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;
using llvm::StringRef;

/// Well above the largest projects. A run in a home folder must not list a disk.
constexpr size_t kMostEntries = 400'000;
constexpr llvm::StringLiteral kAnyFolders = "/**/";

} // namespace

bool holdsOtherProjects(StringRef folder) {
  return path::filename(folder).starts_with(".") || path::filename(folder) == "node_modules" ||
         fs::exists(folder + "/pyvenv.cfg") || fs::exists(folder + "/conda-meta");
}

std::string repositoryOf(StringRef file) {
  std::string root;
  // A submodule's `.git` is a file.
  for (std::string marker = support::findUpwards(path::parent_path(file), ".git"); !marker.empty();) {
    root = path::parent_path(marker);
    marker = fs::is_directory(marker) ? "" : support::findUpwards(path::parent_path(root), ".git");
    if (!marker.empty() && !fs::exists(path::parent_path(marker) + "/.gitmodules"))
      break;
  }
  return root;
}

std::string projectRootOf(StringRef file) {
  if (std::string root = repositoryOf(file); !root.empty())
    return root;
  const std::string here = support::canonicalPath(".");
  return support::relativeTo(file, here) != file ? here : path::parent_path(file).str();
}

std::optional<TreeSearch> TreeSearch::of(StringRef path) {
  const auto [root, name] = path.rsplit(kAnyFolders);
  return name.empty() ? std::nullopt : std::optional(TreeSearch{root, name});
}

std::string TreeSearch::path() const { return (root + kAnyFolders + name).str(); }

ProjectTree::ProjectTree(StringRef root) {
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       entry != end && ++entries <= kMostEntries; entry.increment(error)) {
    if (entry->type() != fs::file_type::directory_file)
      byName[path::filename(entry->path())].push_back(entry->path());
    else if (holdsOtherProjects(entry->path()))
      entry.no_push();
  }
}

std::string ProjectTree::find(StringRef included, StringRef includer) const {
  llvm::SmallString<128> plain(included);
  path::remove_dots(plain, /*remove_dot_dot=*/true);
  StringRef end = plain;
  while (end.consume_front("../")) {
  }
  const auto distance = [&](StringRef file) {
    const size_t shared = std::ranges::mismatch(file, includer).in1 - file.begin();
    return std::tuple(includer.drop_front(shared).count('/'), file.drop_front(shared).count('/'), file);
  };
  std::string best;
  for (const std::string &file : filesNamed(path::filename(end)))
    if (file.ends_with(("/" + end).str()) && file != includer &&
        (best.empty() || distance(file) < distance(best)))
      best = file;
  return best;
}

} // namespace warpcheck::command
