#pragma once

#include "analyzer/pairs/shared/Proof.h"
#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

/// Ties proofs and runs together for one instantiation: a proof gets a run's inputs, and a run its leads.
class Proofs {
public:
  /// The proof for one launch and block shape, and the terms that its leads are in.
  struct Case {
    smt::Terms terms;
    model::Ledger ofInputs;
    std::optional<model::Recorder> recorder;
    std::optional<Scenario> scenario;
    proof::Attempt attempt;

    /// Only a run shows that a block always traps, and so that its shape is wrong.
    bool makesRunNeedless() const { return attempt.claims.isWhole() && !attempt.mayTrap; }
    bool provesOrder() const { return attempt.claims.coversOrder(); }
    bool wasGivenUp() const { return attempt.obstacles.has(Reason::ProofBudget); }
  };

  /// `plan` is the one with no stored values.
  Proofs(const Plan &plan, const AddressMap &addresses, double budget);

  enum class Patience : uint8_t { Short, Full };

  std::unique_ptr<Case> attempt(const Setting &setting, Patience patience);
  /// Adds to `hazards` what is proved, what runs confirm of the leads, and what stays open.
  void conclude(Case &tried, Hazards &hazards);
  double solverSeconds() const { return effort.solver.stats().seconds + pursuits.solver.stats().seconds; }

  proof::Effort effort;

private:
  void follow(Case &tried, Hazards &hazards);
  Hazards run(Case &tried, const proof::Lead &lead, const proof::Lead::Route &route,
              std::optional<int8_t> datum, Budget &budget);

  const Plan &plan;
  const AddressMap &addresses;
  proof::Outline outline;
  double scale;
  proof::Effort pursuits;
};

} // namespace warpcheck::simt
