#pragma once

#include "analyzer/simt/exec/AddressMap.h"
#include "analyzer/simt/exec/Budget.h"
#include "analyzer/simt/exec/Machine.h"
#include "analyzer/simt/exec/Scenario.h"

#include <llvm/ADT/BitVector.h>

namespace warpcheck::simt {

/// What all runs of one launch and shape have in common.
struct Setup {
  const Plan &plan;
  const model::Kernel &kernel;
  const AddressMap &addresses;
  smt::Terms &terms;
  Machine &machine;
  Scenario &scenario;
  Budget &budget;
  std::map<std::string, model::SiteId> &gaps;
  llvm::BitVector &executed;

  void gap(const std::string &reason, OpId op) const {
    gaps.try_emplace(reason, op == kNone ? kNone : kernel.ops[op].site);
  }
};

} // namespace warpcheck::simt
