#include "analyzer/project/Cache.h"

#include "analyzer/report/Serialize.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/BuildID.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace warpcheck::project {
namespace {

namespace fs = llvm::sys::fs;

constexpr size_t kDigits = 16;

std::string hex(uint64_t hash) { return llvm::utohexstr(hash, /*LowerCase=*/true, kDigits); }

uint64_t hashOfFile(llvm::StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return buffer ? llvm::xxh3_64bits((*buffer)->getBuffer()) : buffer.getError().value();
}

} // namespace

Cache::Cache(std::string folder, std::string build)
    : folder(std::move(folder)), build(std::move(build)), opened(std::chrono::system_clock::now()) {}

std::string Cache::pathOf(llvm::StringRef request) const {
  llvm::BLAKE3 hasher;
  hasher.update(build);
  hasher.update(request);
  // LLVM prunes only files with this prefix.
  return folder + "/llvmcache-" + llvm::toHex(hasher.final<16>(), /*LowerCase=*/true);
}

uint64_t Cache::hashOf(llvm::ArrayRef<std::string> inputs) {
  std::string all;
  for (const std::string &path : inputs) {
    auto [known, isNew] = fileHashes.try_emplace(path);
    if (isNew)
      known->second = hashOfFile(path);
    all += hex(known->second);
  }
  return llvm::xxh3_64bits(all);
}

// An entry is a hash of the inputs' contents, a checksum of the result, and the result.
std::optional<report::UnitResult> Cache::find(llvm::StringRef request) {
  auto entry = llvm::MemoryBuffer::getFile(pathOf(request));
  if (!entry)
    return std::nullopt;
  llvm::StringRef bytes = (*entry)->getBuffer();
  llvm::StringRef payload = bytes.substr(2 * kDigits);
  if (bytes.substr(kDigits, kDigits) != hex(llvm::xxh3_64bits(payload)))
    return std::nullopt;
  auto result = llvm::expectedToOptional(report::deserialize(payload));
  if (!result || !bytes.starts_with(hex(hashOf(result->inputs))))
    return std::nullopt;
  result->timings = {};
  return result;
}

void Cache::store(llvm::StringRef request, const report::UnitResult &result) {
  if (!result.errors.empty() || result.inputs.empty() || result.lacksHeaders)
    return;
  std::string contents = hex(hashOf(result.inputs));
  // A file that was saved during the run may have been hashed in one state and analysed in another.
  if (llvm::any_of(result.inputs, [&](const std::string &path) { return modifiedSince(path, opened); }) ||
      fs::create_directories(folder))
    return;
  std::string payload = report::serialize(result);
  llvm::consumeError(
      support::writeAtomically(pathOf(request), contents + hex(llvm::xxh3_64bits(payload)) + payload));
}

void Cache::prune() const { llvm::pruneCache(folder, {.MaxSizeBytes = 1ULL << 30}); }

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
