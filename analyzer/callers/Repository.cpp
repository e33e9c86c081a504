#include "analyzer/callers/Repository.h"

#include "analyzer/command/ProjectTree.h"
#include "analyzer/support/Files.h"
#include "analyzer/support/Sources.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::callers {
namespace {

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr size_t kMostBytes = 256 << 20;
constexpr size_t kMostEntries = 100'000;
constexpr uint64_t kLargestOtherFile = 256 << 10; // a larger one is data
constexpr auto kCppExtensions = std::to_array<StringRef>(
    {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".hip"});

Repository::Language languageOf(StringRef file) {
  using enum Repository::Language;
  const StringRef extension = path::extension(file);
  return extension == ".py" ? Python : llvm::is_contained(kCppExtensions, extension) ? Cpp : Other;
}

} // namespace

const Mentions &Repository::File::mentions() {
  if (known)
    return *known;
  if (language != Language::Other)
    return known.emplace(language == Language::Cpp ? mentionsInCpp(text) : mentionsInPython(path, text));
  Mentions &words = known.emplace();
  // A saved report or a baseline names the kernels too, and must not change the next run.
  if (!StringRef(text).contains("stride-overflow"))
    support::forEachWord(text, [&](StringRef word) { words.add(word, Mentions::kAnyone); });
  return words;
}

Repository::File &Repository::file(const std::string &path) {
  const auto [entry, isNew] = files.try_emplace(path, path, languageOf(path));
  File &file = entry->second;
  if (uint64_t size = 0; isNew && !fs::file_size(path, size) &&
                         size <= (file.language == Language::Other ? kLargestOtherFile : kMostBytes)) {
    file.text = llvm::expectedToOptional(support::readText(path)).value_or("");
    bytes += size;
  }
  return file;
}

const Repository::Folder &Repository::list(const std::string &folder) {
  const auto [known, isNew] = folders.try_emplace(folder);
  Folder &listed = known->second;
  if (!isNew)
    return listed;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       !error && entry != end && ++entries <= kMostEntries; entry.increment(error)) {
    if (entry->type() == fs::file_type::regular_file)
      listed.files.push_back(entry->path());
    else if (entry->type() == fs::file_type::directory_file && !command::holdsOtherProjects(entry->path()))
      listed.folders.push_back(entry->path());
  }
  std::ranges::sort(listed.files);
  std::ranges::sort(listed.folders);
  return listed;
}

bool Repository::isTooLarge() const { return bytes > kMostBytes || entries > kMostEntries; }

bool Repository::anyUnder(const std::string &folder, StringRef except,
                          llvm::function_ref<bool(File &)> test) {
  const Folder &listed = list(folder);
  return llvm::any_of(listed.files,
                      [&](const std::string &one) { return isTooLarge() || test(file(one)); }) ||
         llvm::any_of(listed.folders,
                      [&](const std::string &one) { return one != except && anyUnder(one, "", test); });
}

std::optional<bool> Repository::anyFile(const File &start, llvm::function_ref<bool(File &)> test) {
  bool found = false;
  for (StringRef done = start.path; !found && done.size() > root.size(); done = path::parent_path(done))
    found = anyUnder(path::parent_path(done).str(), done, test);
  return isTooLarge() ? std::nullopt : std::optional(found);
}

} // namespace warpcheck::callers
