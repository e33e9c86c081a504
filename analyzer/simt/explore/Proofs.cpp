#include "analyzer/simt/explore/Proofs.h"

#include "analyzer/simt/explore/Pursuit.h"
#include "analyzer/simt/judge/Reachability.h"
#include "analyzer/support/Sorting.h"
#include "analyzer/support/Tracing.h"

#include <llvm/Support/raw_ostream.h>

namespace warpcheck::simt {
namespace {

using proof::Lead;

// Of a run's budget, for each lead.
constexpr double kShareOfOneLead = 0.15;
constexpr unsigned kMostWidenings = 2;
// What passes most tests of a count, a flag or a score, and what fails them.
constexpr std::array<int8_t, 2> kData{1, 0};

bool isSettled(const Lead &lead, const Hazards &hazards) {
  switch (lead.kind) {
  case Lead::Kind::Race: return hazards.conflicts.contains(std::minmax(lead.ops.first, lead.ops.second));
  case Lead::Kind::Divergence: return !hazards.divergences.empty();
  case Lead::Kind::Overrun: break;
  }
  return hazards.outOfBounds.contains(lead.ops.first);
}

/// A long run may go past limits that the kernel expects its callers to keep, and sample data may be data
/// that it never gets. So it may confirm only what the proof found to need neither.
void keepConfirmed(Hazards &found, llvm::ArrayRef<Lead> leads, bool usedDatum) {
  const auto isLead = [&](Lead::Kind kind, std::pair<OpId, OpId> ops) {
    return llvm::any_of(leads, [&](const Lead &lead) {
      return lead.kind == kind &&
             std::pair<OpId, OpId>(std::minmax(lead.ops.first, lead.ops.second)) == ops &&
             !(usedDatum && lead.mayNeedEqualData);
    });
  };
  const bool wentTooFar = llvm::any_of(llvm::make_first_range(found.outOfBounds),
                                       [&](OpId op) { return !isLead(Lead::Kind::Overrun, {op, op}); });
  std::erase_if(found.conflicts,
                [&](const auto &entry) { return wentTooFar || !isLead(Lead::Kind::Race, entry.first); });
  found.protocolErrors.clear();
  if (wentTooFar) {
    found.divergences.clear();
    found.outOfBounds.clear();
  }
}

} // namespace

Proofs::Proofs(const Plan &plan, const AddressMap &addresses, double budget)
    : effort(budget), plan(plan), addresses(addresses), outline(plan.kernel, plan.pointsTo), scale(budget),
      pursuits(budget) {}

std::unique_ptr<Proofs::Case> Proofs::attempt(const Setting &setting, Patience patience) {
  auto tried = std::make_unique<Case>();
  effort.startOfShortTry = patience == Patience::Short ? std::optional(effort.spent()) : std::nullopt;
  effort.spendOn([&] {
    Scenario &scenario = tried->scenario.emplace(plan, setting, tried->terms, effort.solver,
                                                 tried->recorder.emplace(plan.kernel, tried->ofInputs));
    if (addresses.isPacked())
      tried->attempt.obstacles.record(Reason::BeyondProof, {},
                                      "code that keeps only the low bits of addresses");
    if (addresses.isPacked() || scenario.feasible != smt::Answer::Sat)
      return;
    tried->attempt = proof::prove(
        outline,
        {tried->terms, setting.block, scenario.facts, scenario.assignment, scenario.dynamicSharedBytes,
         [&](uint32_t parameter, unsigned width) { return scenario.argument(parameter, 0, width); },
         [&](uint32_t parameter, uint64_t offset, unsigned size) {
           return scenario.bytesOfStruct(parameter, offset, size);
         },
         [&](model::Special which) { return scenario.special(which, 0, 0); },
         [&](uint32_t object) { return addresses.addressOf(object, 0); }},
        effort);
  });
  if (traceLevel() >= 1)
    llvm::errs() << plan.kernel.name.substr(0, 60) << ": block " << model::spell(setting.block)
                 << (tried->attempt.claims.hasNoRace ? " proved, " : " not proved, ") << effort.spent()
                 << " steps, " << effort.solver.stats().z3Queries << " queries to Z3, "
                 << tried->attempt.leads.size() << " leads\n";
  return tried;
}

void Proofs::conclude(Case &tried, Hazards &hazards) {
  const proof::Attempt &attempt = tried.attempt;
  if (tried.scenario->feasible == smt::Answer::Unsat)
    return;
  hazards.claims = attempt.claims;
  hazards.ledger.merge(tried.ofInputs);
  hazards.ledger.merge(attempt.assumptions);
  if (tried.provesOrder()) {
    hazards.reach.blocks |= attempt.liveBlocks;
    for (const OpId id : hazards.obligations.stillOpen())
      hazards.obligations.close(id, attempt.liveBlocks[plan.kernel.ops[id].block]
                                        ? model::Closure::Exact
                                        : model::Closure::Unreachable);
  }
  // What follows a broken barrier or protocol is not judged.
  if (hazards.halts.empty())
    pursuits.spendOn([&] { follow(tried, hazards); });
  if (!hazards.hasWarnings())
    hazards.ledger.merge(attempt.obstacles);
}

void Proofs::follow(Case &tried, Hazards &hazards) {
  std::vector<Lead> &leads = tried.attempt.leads;
  // The other runs have been through the first iterations.
  sortBy(leads, [](const Lead &lead) { return -static_cast<int64_t>(lead.shortest.iterations); });
  model::Ledger &obstacles = tried.attempt.obstacles;
  const auto take = [&](const Lead &lead, const Lead::Route &route, std::optional<int8_t> datum) {
    if (isSettled(lead, hazards) || pursuits.isExhausted(obstacles))
      return;
    model::Ledger ignored;
    Budget budget(pursuits.solver, ignored, scale * kShareOfOneLead);
    Hazards found = run(tried, lead, route, datum, budget);
    keepConfirmed(found, leads, datum.has_value());
    found.neededLeads = found.hasFindings();
    if (found.neededLeads)
      hazards.obligations.merge(found.obligations);
    if (!found.divergences.empty())
      hazards.halts.merge(found.halts);
    hazards.addFindings(std::move(found));
    pursuits.charge(budget.ownSteps());
  };
  unsigned followed = 0;
  for (const Lead &lead : leads) {
    if (isSettled(lead, hazards) || !obstacles.allows(limits::kLeads, followed++))
      continue;
    take(lead, lead.shortest, std::nullopt);
    for (const int8_t datum : kData)
      if (lead.patient && !lead.mayNeedEqualData)
        take(lead, *lead.patient, datum);
  }
}

Hazards Proofs::run(Case &tried, const Lead &lead, const Lead::Route &route, std::optional<int8_t> datum,
                    Budget &budget) {
  const model::Kernel &kernel = plan.kernel;
  llvm::DenseSet<OpId> exactStores;
  std::optional<Plan> wider;
  for (unsigned widenings = 0;; ++widenings) {
    Hazards found(kernel);
    found.obligations = obligationsOf(kernel, plan.pointsTo);
    Machine machine(kernel, tried.terms);
    model::Recorder recorder(kernel, found.ledger);
    Memo memo;
    pursue(
        {{wider ? *wider : plan, kernel, addresses, tried.terms, machine, *tried.scenario, budget, recorder,
          found.reach, Excursion{route.iterations + 1, datum, lead.isStated ? lead.ops.first : kNone}},
         pursuits.solver,
         found,
         memo},
        lead, route.inputs);
    if (traceLevel() >= 1)
      llvm::errs() << "lead to line " << kernel.sites[kernel.ops[lead.ops.second].site].line << ", "
                   << route.iterations << " iterations: " << budget.spent() << " steps, "
                   << (found.hasFindings() ? "a fault" : "no fault") << "\n";
    if (found.wantedStores.empty() || widenings == kMostWidenings)
      return found;
    addWantedStores(plan, found.wantedStores, exactStores);
    wider.emplace(kernel, exactStores);
  }
}

} // namespace warpcheck::simt
