#pragma once

#include "analyzer/project/Cache.h"
#include "analyzer/project/KernelMemo.h"
#include "tools/warpcheck/Inputs.h"

namespace warpcheck::cli {

/// Gets each unit's result, from the cache or from a worker process.
class Runner {
public:
  Runner(const Arguments &arguments, const Options &options);

  /// The merged result. It does not depend on the order in which workers finish.
  report::UnitResult run(const Inputs &inputs);

  /// What --stats prints.
  void printStatistics(llvm::raw_ostream &out) const;

private:
  void analyse(llvm::ArrayRef<command::Unit> given);
  std::string requestOf(const command::Unit &unit) const;
  void showProgress(llvm::StringRef text) const;

  const Arguments &arguments;
  const Options &options;
  unsigned jobs;
  std::optional<project::Cache> cache;
  project::KernelMemo memo;
  std::vector<std::string> files;
  std::vector<report::UnitResult> results; ///< of each of those files
  size_t cached = 0;
  double precompileSeconds = 0;
};

} // namespace warpcheck::cli
