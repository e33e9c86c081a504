#include "checkers/Synchronization.h"

#include "analyzer/model/Source.h"
#include "analyzer/support/Sorting.h"
#include "checkers/sync/Barriers.h"
#include "checkers/sync/Checks.h"
#include "checkers/sync/Mutants.h"

namespace warpcheck::checkers {
namespace {

using namespace sync;

// Each proposal costs another exploration.
constexpr unsigned kMostRepairs = 4;
constexpr uint64_t kCostlyExploration = 4000000;

/// One missing barrier is one bug, however many pairs of accesses it leaves unordered.
void repairAndMerge(const Explore &explore, const model::Kernel &kernel, const simt::Hazards &hazards,
                    std::vector<Bug> &bugs) {
  if (hazards.ledger.has(model::Reason::StepBudget))
    return;
  unsigned attempts = hazards.steps > kCostlyExploration ? kMostRepairs - 1 : 0;
  for (auto bug = bugs.begin(); bug != bugs.end(); ++bug) {
    if (bug->rule == Rule::ScratchAliasing || bug->conflicts.front()->needsEqualData ||
        bug->conflicts.front()->witness.isDoubtful || ++attempts > kMostRepairs)
      continue;
    // A warp barrier is the lighter one, unless a block barrier in its place mends another race too.
    const auto acrossWarps = [](const Bug &each) { return !isWithinWarp(each); };
    if (acrossWarps(*bug) || std::any_of(bug, bugs.end(), acrossWarps))
      bug->repair = findRepair(explore, kernel, hazards, *bug, true);
    if (!acrossWarps(*bug) && (!bug->repair || std::none_of(bug, bugs.end(), [&](const Bug &each) {
          return acrossWarps(each) && bug->repair->removes(each);
        })))
      bug->repair = findRepair(explore, kernel, hazards, *bug, false);
    if (!bug->repair)
      continue;
    for (auto other = std::next(bug); other != bugs.end();) {
      if (other->rule == Rule::ScratchAliasing || !bug->repair->removes(*other)) {
        ++other;
        continue;
      }
      llvm::append_range(bug->conflicts, other->conflicts);
      other = bugs.erase(other);
    }
    if (bug->rule == Rule::SharedRace)
      sortBy(bug->conflicts, [](const simt::Conflict *conflict) {
        return std::tuple(conflict->witness.isDoubtful, conflict->needsEqualData, isWithinWarp(*conflict));
      });
  }
}

/// Ties what was left unjudged at `halt` to the finding that excuses it. A fault with no finding of its own
/// has been absorbed by another, so then each of them counts.
void recordStop(const model::Kernel &kernel, OpId halt, llvm::ArrayRef<OpId> faults,
                llvm::ArrayRef<report::Finding> findings, model::Ledger &ledger) {
  if (const auto *own = llvm::find(faults, halt); own != faults.end())
    findings = findings[own - faults.begin()];
  bool excused = false;
  for (const report::Finding &finding : findings)
    if (finding.level == report::Level::Warning) {
      ledger.record(model::Reason::StoppedAtFinding, finding.location, finding.rule);
      excused = true;
    }
  if (!excused && !ledger.hasGap())
    model::Recorder(kernel, ledger)
        .record(model::Reason::Undecided, kernel.ops[halt].site, "whether a barrier is broken");
}

std::set<std::string> rulesBehind(const model::Claims &claims) {
  std::set<std::string> rules;
  if (claims.hasNoRace)
    rules = {"shared-race", "scratch-aliasing", "scratch-reuse"};
  if (claims.coversOrder())
    rules.insert({"barrier-divergence", "divergent-continue"});
  if (claims.staysInBounds)
    rules.insert("shared-bounds");
  return rules;
}

report::Finding describe(const Phrases &phrases, const Bug &bug) {
  switch (bug.rule) {
  case Rule::DivergentContinue: return describeSkippedBarrier(phrases, bug);
  case Rule::ScratchAliasing: return describeScratchAliasing(phrases, bug);
  case Rule::ScratchReuse: return describeScratchReuse(phrases, bug);
  case Rule::SharedRace: break;
  }
  return describeSharedRace(phrases, bug);
}

} // namespace

void checkSynchronization(const KernelInput &input, KernelOutput &output) {
  const model::Kernel &kernel = input.kernel;
  const Options &options = input.options;
  simt::Request request{.launches = input.launches,
                        .hypothetical = input.hypothetical,
                        .shapes = options.shapesGivenFor(kernel.name),
                        .assumptions = options.assumptions,
                        .budget = options.budget,
                        .mayBeProved = input.mayBeProved};
  smt::Solver solver(options.budget);
  const Explore explore = [&](const model::Kernel &variant, llvm::ArrayRef<const simt::Conflict *> earlier) {
    request.earlier = earlier;
    simt::Hazards found = simt::explore(variant, request, solver);
    output.solverSeconds += found.proofSeconds;
    return found;
  };
  const simt::Hazards hazards = explore(kernel, {});
  output.ledger.merge(hazards.ledger);
  output.obligations.merge(hazards.obligations);
  output.proved = rulesBehind(hazards.claims.value_or(model::Claims()));
  output.onlyTraps = !hazards.someRunEnded && !hazards.ledger.hasGap();

  Verdicts verdicts = classify(kernel, hazards);
  // A repair is tried by the means that found the race. Proofs cost more than runs.
  request.triesProofs = hazards.neededLeads || verdicts.bugs.empty();
  repairAndMerge(explore, kernel, hazards, verdicts.bugs);
  const Phrases phrases(kernel, options);
  std::vector<report::Finding> findings;
  std::vector<OpId> faults; // of the first findings, the operation at fault
  for (const simt::ProtocolError *error : verdicts.protocolErrors) {
    findings.push_back(describeProtocolError(phrases, *error));
    faults.push_back(error->at.op);
  }
  for (const simt::Divergence *divergence : verdicts.divergences) {
    findings.push_back(divergence->jump != model::kNone ? describeDivergentJump(phrases, *divergence)
                                                        : describeDivergence(phrases, *divergence));
    faults.push_back(divergence->waiting.op);
  }
  for (Bug &bug : verdicts.bugs) {
    const report::Finding &finding = findings.emplace_back(describe(phrases, bug));
    if (bug.repair && bug.repair->wholeBlock && finding.level == report::Level::Warning &&
        options.enabled(finding.rule))
      output.missingBarriers.push_back(
          {output.findings.size() + findings.size() - 1, std::move(bug.repair->mended)});
  }
  for (const OpId halt : hazards.halts)
    recordStop(kernel, halt, faults, findings, output.ledger);
  llvm::append_range(output.findings, findings);
  llvm::append_range(output.findings, describeOutOfBounds(phrases, hazards));

  llvm::append_range(output.findings, describeAccumulators(phrases));
  if (options.dumpMutants && !hazards.ledger.hasGap() && !hazards.hasWarnings())
    output.dump += mutate(explore, kernel, hazards);
  output.solverSeconds += solver.stats().seconds;
}

} // namespace warpcheck::checkers
