#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/Launch.h"
#include "analyzer/model/Obligations.h"
#include "analyzer/model/Options.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::checkers {

struct KernelInput {
  const model::Kernel &kernel;
  llvm::ArrayRef<model::Launch> launches; ///< empty when no launch is in sight
  const Options &options;
  llvm::ArrayRef<model::Launch> hypothetical; ///< see Launch::isHypothetical
  bool mayBeProved = true;                    ///< no other instantiation of its kernel has failed to be
};

/// A warning that a block barrier mends, and the kernel with that barrier.
struct MissingBarrier {
  size_t finding = 0; ///< an index into KernelOutput::findings
  model::Kernel mended;
};

struct KernelOutput {
  std::vector<report::Finding> findings;
  model::Ledger ledger;
  model::Obligations obligations; ///< runChecks() makes gaps of those that no analysis has closed
  std::string dump;               ///< what Options::dumpMutants asks for
  bool onlyTraps = false;
  std::set<std::string> proved; ///< the rules that no input can break, under the ledger's assumptions
  double solverSeconds = 0;
  std::vector<MissingBarrier> missingBarriers; ///< for the analyses that follow; runChecks() leaves none
};

} // namespace warpcheck::checkers
