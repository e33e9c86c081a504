#pragma once

#include "analyzer/command/ProjectTree.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Chrono.h>

#include <map>
#include <optional>

namespace warpcheck::project {

/// Results of earlier runs. An entry is one file, put in place in one step, so runs may share a folder and
/// may be interrupted. Whatever goes wrong here is only a miss.
class Cache {
public:
  /// `build` tells this build of the tool from others. Make the cache before any input is read.
  Cache(llvm::StringRef folder, std::string build);

  /// `request` is everything that the result depends on, except the contents of its inputs.
  std::optional<report::UnitResult> find(llvm::StringRef request);
  void store(llvm::StringRef request, const report::UnitResult &result);

  struct Entry {
    report::UnitResult result;
    std::map<std::string, uint64_t> changes; ///< the inputs that have changed, with their earlier hashes
  };
  std::optional<Entry> findEvenIfStale(llvm::StringRef request);
  /// Of the input's contents as this run first saw them.
  uint64_t hashOf(const std::string &input);
  bool owns(llvm::StringRef path) const;

  /// For what depends on its request alone.
  std::optional<std::string> findBytes(llvm::StringRef request) const;
  void storeBytes(llvm::StringRef request, llvm::StringRef bytes) const;

  /// Where to keep a file that this request makes, if the folder can be written. To know later that it is
  /// whole, store a result with the file among its inputs.
  std::optional<std::string> fileFor(llvm::StringRef request) const;

  /// Removes old entries to keep the folder under 1 GiB: now and then, and whenever a file was stored.
  void prune() const;

private:
  std::string pathOf(llvm::StringRef request) const;
  std::vector<std::string> filesOf(const std::string &input);

  std::string folder;
  std::string build;
  llvm::sys::TimePoint<> opened;
  llvm::StringMap<uint64_t> fileHashes;
  llvm::StringMap<command::ProjectTree> trees;
  bool storedFile = false;
};

/// In the user's folder for caches; empty if there is none.
std::string defaultCacheFolder();

/// The build id of the running program.
std::string runningBuild();

/// Whether the file was written between `time` and now.
bool modifiedSince(llvm::StringRef path, llvm::sys::TimePoint<> time);

} // namespace warpcheck::project
