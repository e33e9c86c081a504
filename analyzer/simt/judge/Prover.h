#pragma once

#include "analyzer/simt/judge/Samples.h"

namespace warpcheck::simt {

/// Finds inputs under which something really happens on the current path.
class Prover {
public:
  Prover(const Context &context, Path &path) : context(context), path(path) {}

  /// Whether `condition` can hold without the help of an approximation; `assignment` is where the search
  /// starts and ends. If that stays open, the kernel gets a gap that names `suspicion` at `op`.
  bool prove(Term condition, smt::Assignment &assignment, llvm::StringRef suspicion, OpId op);
  /// For something that the path itself leads to.
  std::optional<Witness> witnessOfPath(llvm::StringRef suspicion, OpId op);
  Witness witness(const smt::Assignment &assignment) const;

private:
  smt::Answer solve(Term condition, smt::Assignment &assignment);
  smt::Answer solveConsistently(Term &condition, smt::Assignment &assignment);
  smt::Answer solveUnderSamples(Term condition, smt::Assignment &assignment);
  bool tryData(Term condition, smt::Assignment &assignment);

  const Context &context;
  Path &path;
};

} // namespace warpcheck::simt
