#pragma once

#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/judge/Hazards.h"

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
  /// How often an index that depends on inputs has been held against its limit.
  llvm::DenseMap<OpId, unsigned> boundsQueries;
  bool approximatedAddressesCollide = false;
};

/// What the judges of a run share.
struct Context : Setup {
  smt::Solver &solver;
  Hazards &hazards;
  Memo &memo;
};

} // namespace warpcheck::simt
