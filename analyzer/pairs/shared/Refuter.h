#pragma once

#include "analyzer/model/Recorder.h"
#include "analyzer/pairs/shared/Inputs.h"
#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Work.h"

namespace warpcheck::proof {

/// The work of all proofs for one instantiation. It is kept apart from the run's, so that trying a proof
/// changes nothing in how far the run goes.
class Effort {
public:
  explicit Effort(double scale) : solver(scale), scale(scale) {}

  /// Charges the work on terms that `work` does to this, and to nothing else.
  void spendOn(llvm::function_ref<void()> work);
  bool isExhausted(model::Ledger &ledger) const;
  void charge(uint64_t amount) { steps += amount; }
  /// Outside spendOn().
  uint64_t spent() const { return spentWith(nodeWork); }

  smt::Solver solver;
  std::optional<uint64_t> startOfShortTry; ///< what had been spent by then

private:
  uint64_t spentWith(uint64_t visits) const {
    return steps + solver.stats().work + (visits / smt::kNodeWorkPerStep);
  }

  double scale;
  uint64_t steps = 0;
  uint64_t nodeWork = 0;
};

/// Shows conjunctions to be impossible under the launch's facts.
class Refuter {
public:
  Refuter(const Inputs &inputs, Effort &effort, model::Ledger &ledger)
      : inputs(inputs), effort(effort), ledger(ledger) {}

  bool refutes(Term condition);
  bool hasRefuted(Term condition) const { return condition.isFalse() || known.lookup(condition); }
  /// Nothing if no solution was found, which does not say that there is none.
  std::optional<smt::Assignment> solutionOf(Term condition);
  bool isExhausted() const { return effort.isExhausted(ledger); }

private:
  smt::Answer solve(llvm::ArrayRef<Term> conjuncts, smt::Assignment &assignment);
  bool decide(Term condition);

  const Inputs &inputs;
  Effort &effort;
  model::Ledger &ledger;
  llvm::DenseMap<Term, bool> known;
};

} // namespace warpcheck::proof
