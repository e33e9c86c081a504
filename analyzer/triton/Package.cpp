#include "analyzer/triton/Package.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::triton {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace {

bool isPackage(StringRef folder) { return !folder.empty() && fs::exists(folder + "/__init__.py"); }

} // namespace

std::vector<std::string> filesAround(const std::string &file, std::set<std::string> &folders) {
  StringRef root = path::parent_path(file);
  // Python lets a folder within a package do without an `__init__.py`.
  for (StringRef above = path::parent_path(root); isPackage(above) || isPackage(path::parent_path(above));
       above = path::parent_path(above))
    root = above;
  const bool descends = isPackage(root);
  std::vector<std::string> files;
  folders.insert(root.str() + "/");
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    if (!descends || path::filename(entry->path()).contains('.'))
      entry.no_push();
    else if (entry->type() == fs::file_type::directory_file)
      folders.insert(entry->path() + "/");
    if (path::extension(entry->path()) == ".py" && entry->path() != file)
      files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

} // namespace warpcheck::triton
