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
};

} // namespace warpcheck::simt
