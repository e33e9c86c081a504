#pragma once

#include "analyzer/report/Finding.h"
#include "tools/warpcheck/Inputs.h"

namespace warpcheck::cli {

/// A run once its units have been analysed, and before anything is merged or suppressed.
struct Harvest {
  std::vector<report::UnitResult> results; ///< in the order of the units
  std::set<std::string> read;              ///< see Runner::hasRead()
};

/// The state of one shard, as text for its report. `root` is the project's folder, which may differ between
/// machines.
std::string packShard(Share share, const Inputs &inputs, const Harvest &harvest, const std::string &root);

/// Puts all shards of one run together, from their reports. `inputs` gets all but the units.
llvm::Expected<Harvest> readShards(llvm::ArrayRef<std::string> reports, const std::string &root,
                                   Inputs &inputs);

} // namespace warpcheck::cli
