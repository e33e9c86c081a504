#pragma once

#include "analyzer/project/KernelMemo.h"
#include "analyzer/project/UnitCache.h"
#include "tools/warpcheck/Inputs.h"
#include "tools/warpcheck/PrecompiledHeaders.h"
#include "tools/warpcheck/Shards.h"

#include <llvm/ADT/StringSet.h>

namespace warpcheck::cli {

/// Gets each unit's result, from the cache or from a worker process.
class Runner {
public:
  Runner(const Arguments &arguments, const Options &options);

  /// Analyses its share of the units.
  void run(const Inputs &inputs, Share share);
  Harvest harvest() const;
  /// In place of run().
  void resume(Harvest harvest);
  /// Analyses the files that no unit has read. That takes the results of all units.
  void analyseUnread(std::vector<Included> pending);
  /// The merged result. It does not depend on the order in which workers finish.
  report::UnitResult finish(const Inputs &inputs);

  /// Whether the run came upon this canonical path: a unit was it or included it, or in Python, a kernel lies
  /// there.
  bool hasRead(llvm::StringRef path) const { return read.contains(path); }

  /// What --stats prints.
  void printStatistics(llvm::raw_ostream &out) const;

private:
  void analyse(llvm::ArrayRef<command::Unit> given);
  void checkFixes(llvm::ArrayRef<command::Unit> given, const PrecompiledHeaders &headers,
                  llvm::ArrayRef<size_t> parsed, llvm::ArrayRef<size_t> chosen);
  void noteWhatWasRead(const command::Unit &unit, const report::UnitResult &result);
  std::string requestOf(const command::Unit &unit) const;
  void showProgress(llvm::StringRef text) const;

  const Arguments &arguments;
  const Options &options;
  unsigned jobs;
  std::optional<project::Cache> cache;
  std::optional<project::UnitCache> unitCache; ///< if there is a cache
  project::KernelMemo memo;
  std::vector<std::string> files;
  std::vector<report::UnitResult> results; ///< of each of those files
  llvm::StringSet<> read;
  llvm::StringSet<> lookedUp; ///< the inputs of results, as they spell them
  size_t cached = 0;
  double precompileSeconds = 0;
};

} // namespace warpcheck::cli
