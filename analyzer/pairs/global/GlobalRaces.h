#pragma once

#include "analyzer/pairs/global/Collision.h"

namespace warpcheck::pairs {

struct GlobalRace {
  struct Side {
    OpId op = kNone;
    Access::Kind kind = Access::Kind::Read;
    OpId origin = kNone; ///< the pointer that its address starts from
  };

  std::array<Side, 2> sides; ///< in program order, as the witness has its threads
  bool inOneBlock = false;
  const model::Launch *launch = nullptr;
  Witness witness;
};

/// At most one race for each buffer. Adds the solver's time to `solverSeconds`.
std::vector<GlobalRace> findGlobalRaces(const model::Kernel &kernel, llvm::ArrayRef<model::Launch> launches,
                                        const Options &options, model::Recorder &ledger,
                                        double &solverSeconds);

} // namespace warpcheck::pairs
