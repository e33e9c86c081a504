#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/simt/exec/AddressMap.h"
#include "analyzer/simt/exec/Budget.h"
#include "analyzer/simt/exec/Machine.h"
#include "analyzer/simt/exec/Reach.h"
#include "analyzer/simt/exec/Scenario.h"

namespace warpcheck::simt {

using model::Reason;
namespace limits = model::limits;

/// How a run that follows a lead differs from the others.
struct Excursion {
  unsigned iterations = 0;     ///< that each loop may run before its limits begin to count
  std::optional<int8_t> datum; ///< stands for every number that is read from a buffer
  OpId statedOverrun = kNone;  ///< an access whose guards the proof found to be no unspoken limit

  unsigned beyond(unsigned iteration) const { return iteration - std::min(iteration, iterations); }
};

/// What all runs of one launch and shape have in common.
struct Setup {
  const Plan &plan;
  const model::Kernel &kernel;
  const AddressMap &addresses;
  smt::Terms &terms;
  Machine &machine;
  Scenario &scenario;
  Budget &budget;
  model::Recorder &ledger;
  Reach &reach;
  Excursion excursion;
};

} // namespace warpcheck::simt
