#include "analyzer/project/Cache.h"

#include "analyzer/report/Serialize.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::project {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t kDigits = 16;
// LLVM prunes only files with this prefix.
constexpr const char *kPrefix = "/llvmcache-";

std::string hex(uint64_t hash) { return llvm::utohexstr(hash, /*LowerCase=*/true, kDigits); }

/// Of the names that can be or hold Python modules.
uint64_t hashOfFolder(llvm::StringRef path) {
  uint64_t sum = 0;
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error))
    if (const llvm::StringRef name = llvm::sys::path::filename(entry->path());
        name.ends_with(".py") || (entry->type() == fs::file_type::directory_file && !name.contains('.')))
      sum += llvm::xxh3_64bits(name);
  return sum;
}

uint64_t hashOfFile(llvm::StringRef path) {
  if (path.ends_with("/"))
    return hashOfFolder(path);
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer ? llvm::xxh3_64bits((*buffer)->getBuffer()) : buffer.getError().value();
}

} // namespace

Cache::Cache(llvm::StringRef folder, std::string build)
    : folder(support::canonicalPath(folder)), build(std::move(build)),
      opened(std::chrono::system_clock::now()) {}

std::string Cache::pathOf(llvm::StringRef request) const {
  llvm::BLAKE3 hasher;
  hasher.update(build);
  hasher.update(request);
  return folder + kPrefix + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true);
}

std::vector<std::string> Cache::filesOf(const std::string &input) {
  const auto search = command::TreeSearch::of(input);
  if (!search)
    return {input};
  std::vector<std::string> files =
      trees.try_emplace(search->root, search->root).first->second.filesNamed(search->name);
  llvm::sort(files);
  return files;
}

uint64_t Cache::hashOf(const std::string &input) {
  auto [known, isNew] = fileHashes.try_emplace(input);
  if (isNew)
    known->second = command::TreeSearch::of(input) ? llvm::xxh3_64bits(llvm::join(filesOf(input), "\n"))
                                                   : hashOfFile(input);
  return known->second;
}

bool Cache::owns(llvm::StringRef path) const { return path.starts_with(folder + kPrefix); }

// An entry begins with its checksum.
std::optional<std::string> Cache::findBytes(llvm::StringRef request) const {
  auto entry = llvm::MemoryBuffer::getFile(pathOf(request));
  if (!entry)
    return std::nullopt;
  const llvm::StringRef bytes = (*entry)->getBuffer().substr(kDigits);
  return (*entry)->getBuffer().starts_with(hex(llvm::xxh3_64bits(bytes))) ? std::optional(bytes.str())
                                                                          : std::nullopt;
}

void Cache::storeBytes(llvm::StringRef request, llvm::StringRef bytes) const {
  if (!fs::create_directories(folder))
    llvm::consumeError(
        support::writeAtomically(pathOf(request), hex(llvm::xxh3_64bits(bytes)) + bytes.str()));
}

// A result follows a line with the hashes of its inputs.
std::optional<Cache::Entry> Cache::findEvenIfStale(llvm::StringRef request) {
  const std::optional<std::string> bytes = findBytes(request);
  if (!bytes)
    return std::nullopt;
  const auto [hashes, serialized] = llvm::StringRef(*bytes).split('\n');
  auto result = llvm::expectedToOptional(report::deserialize(serialized));
  if (!result)
    return std::nullopt;
  Entry entry{*std::move(result)};
  entry.result.timings = {};
  for (const auto [index, input] : llvm::enumerate(entry.result.inputs))
    if (uint64_t earlier = 0;
        !llvm::to_integer(hashes.substr(index * kDigits, kDigits), earlier, 16) || earlier != hashOf(input))
      entry.changes.emplace(input, earlier);
  return entry;
}

std::optional<report::UnitResult> Cache::find(llvm::StringRef request) {
  std::optional<Entry> entry = findEvenIfStale(request);
  return entry && entry->changes.empty() ? std::optional(std::move(entry->result)) : std::nullopt;
}

void Cache::store(llvm::StringRef request, const report::UnitResult &result) {
  if (!result.errors.empty() || result.inputs.empty())
    return;
  for (const std::string &path : result.inputs)
    if (owns(path)) {
      fileHashes.erase(path);
      storedFile = true;
    }
  std::string hashes;
  for (const std::string &input : result.inputs)
    hashes += hex(hashOf(input));
  // A file that was saved during the run may have been hashed in one state and analysed in another.
  const auto isNew = [&](const std::string &path) { return !owns(path) && modifiedSince(path, opened); };
  if (llvm::none_of(result.inputs,
                    [&](const std::string &input) { return llvm::any_of(filesOf(input), isNew); }))
    storeBytes(request, hashes + '\n' + report::serialize(result));
}

std::optional<std::string> Cache::fileFor(llvm::StringRef request) const {
  if (fs::create_directories(folder) || !fs::can_write(folder))
    return std::nullopt;
  return pathOf(request) + ".file";
}

void Cache::prune() const {
  llvm::CachePruningPolicy policy{.MaxSizeBytes = 1ULL << 30};
  if (storedFile)
    policy.Interval = std::chrono::seconds(0);
  llvm::pruneCache(folder, policy);
}

std::string defaultCacheFolder() {
  llvm::SmallString<128> folder;
  return llvm::sys::path::cache_directory(folder) ? (folder + "/warpcheck").str() : "";
}

std::string runningBuild() {
  std::string path = fs::getMainExecutable(nullptr, nullptr);
  auto program = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(path));
  std::string id = program ? llvm::toHex(llvm::object::getBuildID(program->getBinary())) : "";
  return id.empty() ? hex(hashOfFile(path)) : id;
}

bool modifiedSince(llvm::StringRef path, llvm::sys::TimePoint<> time) {
  fs::file_status status;
  return !fs::status(path, status) && status.getLastModificationTime() >= time &&
         status.getLastModificationTime() <= std::chrono::system_clock::now();
}

} // namespace warpcheck::project
