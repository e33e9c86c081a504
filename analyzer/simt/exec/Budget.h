#pragma once

#include "analyzer/model/Limits.h"
#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Work.h"

namespace warpcheck::simt {

/// The work that one kernel may take, in steps of about a tenth of a microsecond: an operation of a warp,
/// work on a few terms, a shadow entry, or the solver's equivalent. No clock is read, so a result does not
/// depend on how fast or busy the machine is.
class Budget {
public:
  /// `scale` is the user's factor. Whoever finds the budget exhausted puts that into `ledger` by asking.
  Budget(const smt::Solver &solver, model::Ledger &ledger, double scale)
      : solver(solver), ledger(ledger), solverBefore(solver.stats().work), scale(scale) {}

  void spend(uint64_t amount) { steps += amount; }
  /// Without the work on terms and the solver's.
  uint64_t ownSteps() const { return steps; }
  uint64_t spent() const {
    return steps + (solver.stats().work - solverBefore) +
           ((smt::nodeWork - nodeWorkBefore) / smt::kNodeWorkPerStep);
  }
  /// While so little is spent, some 40 ms, more is tried than the bounds promise.
  bool isCheapSoFar() const { return static_cast<double>(spent()) < kCheapSteps * scale; }
  bool isExhausted() const {
    if (startOfRunForOverruns && !judging &&
        !ledger.allows(model::limits::kStepsForOverruns,
                       static_cast<double>(spent() - *startOfRunForOverruns) / scale))
      return true;
    return !ledger.allows(judging ? model::limits::kStepsWhileJudging : model::limits::kSteps,
                          static_cast<double>(spent()) / scale);
  }

  /// Opens a reserve, which running may not use.
  void whileJudging(llvm::function_ref<void()> judge) {
    judging = true;
    judge();
    judging = false;
  }

  /// Set while a run is under way whose races and barriers are proved already.
  std::optional<uint64_t> startOfRunForOverruns;

private:
  static constexpr double kCheapSteps = 400000;

  const smt::Solver &solver;
  model::Ledger &ledger;
  uint64_t solverBefore;
  uint64_t nodeWorkBefore = smt::nodeWork;
  double scale;
  uint64_t steps = 0;
  bool judging = false;
};

} // namespace warpcheck::simt
