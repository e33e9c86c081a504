#pragma once

#include "analyzer/simt/judge/Samples.h"

namespace warpcheck::simt {

enum class Proof : uint8_t {
  Witnessed,
  Refuted,
  NotFound,    ///< under sample inputs alone, which is a bound in the ledger
  Undecided,   ///< a gap in the ledger
  Approximate, ///< it can happen, but only by way of an approximation; a gap in the ledger
  NeedsValues, ///< the stores that are wanted are in the hazards
};

/// Finds inputs under which something really happens on the current path.
class Prover {
public:
  Prover(const Context &context, Path &path) : context(context), path(path) {}

  /// Whether `condition` can hold without the help of an approximation; `assignment` is where the search
  /// starts and ends. If that stays open, the kernel gets a gap that names `suspicion` at `op`.
  Proof prove(Term condition, smt::Assignment &assignment, llvm::StringRef suspicion, OpId op);
  /// For something that the path itself leads to.
  std::optional<Witness> witnessOfPath(llvm::StringRef suspicion, OpId op);
  Witness witness(const smt::Assignment &assignment) const;

private:
  smt::Answer solve(Term condition, smt::Assignment &assignment);
  Proof solveConsistently(Term &condition, smt::Assignment &assignment);
  Proof solveUnderSamples(Term condition, smt::Assignment &assignment);
  bool tryData(Term condition, smt::Assignment &assignment);

  const Context &context;
  Path &path;
};

} // namespace warpcheck::simt
