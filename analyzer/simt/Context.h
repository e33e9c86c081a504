#pragma once

#include "analyzer/simt/AddressMap.h"
#include "analyzer/simt/Budget.h"
#include "analyzer/simt/Hazards.h"
#include "analyzer/simt/Machine.h"

namespace warpcheck::simt {

/// What one run learns for the next.
struct Memo {
  /// Conditions that no input satisfies.
  llvm::DenseSet<Term> impossible;
  /// How often each pair of operations has had inputs sought for it.
  llvm::DenseMap<std::pair<OpId, OpId>, unsigned> probes;
  /// How often each set of operations has been compared under samples.
  llvm::DenseMap<uint64_t, unsigned> samplings;
  /// How often sample data has been tried on a suspicion that the solver could not confirm.
  unsigned dataAttempts = 0;
  bool approximatedAddressesCollide = false;
};

/// What the parts of a run share.
struct Context {
  const Plan &plan;
  const model::Kernel &kernel;
  const AddressMap &addresses;
  smt::Terms &terms;
  smt::Solver &solver;
  Machine &machine;
  Scenario &scenario;
  Hazards &hazards;
  Budget &budget;
  Memo &memo;

  void gap(const std::string &reason, OpId op) const {
    hazards.gaps.try_emplace(reason, op == kNone ? kNone : kernel.ops[op].site);
  }
};

} // namespace warpcheck::simt
