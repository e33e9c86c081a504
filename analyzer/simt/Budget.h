#pragma once

#include "analyzer/smt/Solver.h"

namespace warpcheck::simt {

/// The work that one kernel may take, in steps of about a tenth of a microsecond: an operation of a warp, a
/// new term, a shadow entry, or the solver's equivalent. No clock is read, so results are the same
/// everywhere.
class Budget {
public:
  Budget(const smt::Solver &solver, double limit)
      : solver(solver), before(solver.stats().work), limit(limit) {}

  void spend(uint64_t amount) { steps += amount; }
  uint64_t spent() const { return steps + solver.stats().work - before; }
  bool isExhausted() const { return static_cast<double>(spent()) > limit; }

private:
  const smt::Solver &solver;
  uint64_t before;
  double limit;
  uint64_t steps = 0;
};

} // namespace warpcheck::simt
