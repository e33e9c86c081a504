#pragma once

#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Work.h"

namespace warpcheck::simt {

/// The work that one kernel may take, in steps of about a tenth of a microsecond: an operation of a warp,
/// work on a few terms, a shadow entry, or the solver's equivalent. No clock is read, so results are the same
/// everywhere.
class Budget {
public:
  Budget(const smt::Solver &solver, double limit)
      : solver(solver), solverBefore(solver.stats().work), limit(limit) {}

  void spend(uint64_t amount) { steps += amount; }
  uint64_t spent() const {
    return steps + (solver.stats().work - solverBefore) +
           ((smt::nodeWork - nodeWorkBefore) / smt::kNodeWorkPerStep);
  }
  /// While so little is spent, some 40 ms, more is tried than the bounds promise.
  bool isCheapSoFar() const { return static_cast<double>(spent()) * kCheapShare < limit; }
  bool isExhausted() const { return static_cast<double>(spent()) > limit; }

private:
  static constexpr double kCheapShare = 50;

  const smt::Solver &solver;
  uint64_t solverBefore;
  uint64_t nodeWorkBefore = smt::nodeWork;
  double limit;
  uint64_t steps = 0;
};

} // namespace warpcheck::simt
