#include "checkers/Synchronization.h"

#include "analyzer/model/Source.h"
#include "analyzer/support/Sorting.h"
#include "checkers/sync/Barriers.h"
#include "checkers/sync/Checks.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warpcheck::checkers {
namespace {

using namespace sync;

// Each proposal costs another exploration.
constexpr unsigned kMostRepairs = 4;
constexpr uint64_t kCostlyExploration = 4000000;

std::string spellGap(const model::Kernel &kernel, const std::string &reason, model::SiteId site) {
  if (site == model::kNone)
    return reason;
  const report::Location place = model::locationOf(kernel, model::userSite(kernel, site));
  return llvm::formatv("{0} ({1}:{2})", reason, llvm::sys::path::filename(place.file), place.line);
}

/// One missing barrier is one bug, however many pairs of accesses it leaves unordered.
void repairAndMerge(const Explore &explore, const model::Kernel &kernel, const simt::Hazards &hazards,
                    std::vector<Bug> &bugs) {
  if (hazards.gaps.contains(simt::kOutOfSteps))
    return;
  unsigned attempts = hazards.steps > kCostlyExploration ? kMostRepairs - 1 : 0;
  for (auto bug = bugs.begin(); bug != bugs.end(); ++bug) {
    if (bug->rule == Rule::ScratchAliasing || bug->conflicts.front()->needsEqualData ||
        ++attempts > kMostRepairs)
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
        return std::pair(conflict->needsEqualData, isWithinWarp(*conflict));
      });
  }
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
  const simt::Request request{input.launches, options.shapesGivenFor(kernel.name), options.assumptions,
                              options.budget};
  smt::Solver solver(options.budget);
  const Explore explore = [&](const model::Kernel &variant) {
    return simt::explore(variant, request, solver);
  };
  const simt::Hazards hazards = explore(kernel);
  for (const auto &[reason, site] : hazards.gaps)
    output.gaps.push_back(spellGap(kernel, reason, site));
  output.onlyTraps = !hazards.someRunEnded && hazards.gaps.empty();

  Verdicts verdicts = classify(kernel, hazards);
  repairAndMerge(explore, kernel, hazards, verdicts.bugs);
  const Phrases phrases(kernel, options);
  for (const simt::ProtocolError *error : verdicts.protocolErrors)
    output.findings.push_back(describeProtocolError(phrases, *error));
  for (const simt::Divergence *divergence : verdicts.divergences)
    output.findings.push_back(divergence->jump != model::kNone ? describeDivergentJump(phrases, *divergence)
                                                               : describeDivergence(phrases, *divergence));
  for (const Bug &bug : verdicts.bugs)
    output.findings.push_back(describe(phrases, bug));
  llvm::append_range(output.findings, describeOutOfBounds(phrases, hazards));

  if (options.mutateBarriers && hazards.gaps.empty() && !hazards.hasWarnings())
    output.dump += mutateBarriers(explore, kernel, hazards);
  output.solverSeconds += solver.stats().seconds;
}

} // namespace warpcheck::checkers
