#include "analyzer/simt/explore/Guesses.h"

namespace warpcheck::simt {
namespace {

using model::Reason;

// More guesses could only take warnings away.
constexpr size_t kGuessesToAgree = 3;

/// A broken barrier or protocol that `other` does not have ends runs early, and marks the guess as wrong.
bool breaksAlone(const Hazards &hazards, const Hazards &other) {
  return llvm::any_of(hazards.divergences,
                      [&](const auto &entry) { return !other.divergences.contains(entry.first); }) ||
         llvm::any_of(hazards.protocolErrors, [&](const ProtocolError &error) { return !other.has(error); });
}

/// Keeps what holds under the other guess too, if that one got there.
void intersect(Hazards &found, const Hazards &other) {
  std::erase_if(found.conflicts, [&](const auto &entry) {
    const auto [first, second] = entry.first;
    return other.obligations.wasJudged(first) && other.obligations.wasJudged(second) &&
           !other.conflicts.contains(entry.first);
  });
  std::erase_if(found.divergences,
                [&](const auto &entry) { return !other.divergences.contains(entry.first); });
  std::erase_if(found.protocolErrors, [&](const ProtocolError &error) { return !other.has(error); });
}

/// An address with a quotient in it may be right only for multiples of some unusual size.
bool dividesThreads(const model::Kernel &kernel, OpId access) {
  using enum model::OpKind;
  bool divides = false;
  for (const OpId address : kernel.ops[access].accessedPointers())
    model::walkOperands(kernel, address, [&](OpId id) {
      return !(divides |= llvm::is_contained({UDiv, SDiv, URem, SRem}, kernel.ops[id].kind));
    });
  return divides;
}

class Trial {
public:
  Trial(const model::Kernel &kernel, const model::Launch *launch, const Candidates &candidates,
        const Budget &budget, llvm::function_ref<Hazards(const Shape &)> run)
      : kernel(kernel), launch(launch), candidates(candidates), budget(budget), run(run), seen(kernel) {}

  Hazards conclude() && {
    std::optional<Hazards> sure = underPinnedShape();
    if (!sure)
      sure = underEveryShape();
    if (!sure)
      return withNoFittingShape();
    seen.doubt();
    sure->merge(std::move(seen));
    sure->forEachFault([&](OpId op, const Witness &witness) {
      if (witness.isDoubtful)
        model::Recorder(kernel, sure->ledger).record(Reason::ShapeDependent, kernel.ops[op].site);
    });
    return *std::move(sure);
  }

private:
  /// Nothing if the shape does not fit, or has been tried.
  std::optional<Hazards> attempt(const Shape &shape, bool mayOverrun = false) {
    if (!tried.insert(shape).second)
      return std::nullopt;
    Hazards hazards = run(shape);
    if (!hazards.outOfBounds.empty() && !mayOverrun)
      overruns.push_back(std::move(hazards));
    else if (hazards.someRunEnded || hazards.ledger.hasGap())
      return hazards;
    return std::nullopt;
  }

  bool affordsAnother() {
    if (!budget.isCheapSoFar())
      seen.ledger.record(Reason::ShapesSampled);
    return budget.isCheapSoFar();
  }

  std::optional<Hazards> underPinnedShape() {
    for (const Shape &shape : candidates.pinned) {
      std::optional<Hazards> hazards = attempt(shape, candidates.isCorroborated && tried.empty());
      if (!hazards)
        continue;
      // Code that takes no notice of `blockDim` has no reason to leave its arrays half empty.
      if (!candidates.adapts && !overruns.empty())
        seen.outOfBounds = overruns.front().outOfBounds;
      for (const Shape &other : candidates.others)
        if (candidates.adapts && !hazards->hasWarnings() && volumeOf(other) < volumeOf(shape) &&
            affordsAnother())
          if (std::optional<Hazards> further = attempt(other))
            see(*std::move(further));
      return hazards;
    }
    return std::nullopt;
  }

  std::optional<Hazards> underEveryShape() {
    std::optional<Hazards> agreed;
    size_t fitting = 0;
    for (const Shape &shape : candidates.others) {
      // One warp is no evidence against a race between warps.
      const bool hasASay =
          !agreed || (volumeOf(shape) > kWarpSize && agreed->hasWarnings() && fitting < kGuessesToAgree);
      std::optional<Hazards> hazards;
      if (hasASay || (!agreed->hasWarnings() && affordsAnother()))
        hazards = attempt(shape);
      if (!hazards)
        continue;
      ++fitting;
      see(*hazards);
      if (!agreed || (hasASay && breaksAlone(*agreed, *hazards) && !breaksAlone(*hazards, *agreed)))
        agreed = std::move(hazards);
      else if (hasASay && (!breaksAlone(*hazards, *agreed) || breaksAlone(*agreed, *hazards)))
        intersect(*agreed, *hazards);
    }
    return agreed;
  }

  void see(Hazards hazards) {
    seen.mergeCoverage(hazards);
    seen.addFindings(std::move(hazards));
  }

  Hazards withNoFittingShape() {
    Hazards none(kernel);
    if (overruns.empty())
      return none;
    none.someRunEnded = true;
    Hazards &first =
        *std::ranges::min_element(overruns, {}, [](const Hazards &each) { return each.outOfBounds.size(); });
    const auto holdsForAnySize = [&](const auto &entry) {
      // A launch that sizes the memory by the block is wrong whatever size its caller picks.
      if (launch && !launch->dynamicSharedBytes.isConstant() &&
          kernel.objects[entry.second.element.object].dynamic)
        return true;
      // So is an overrun by the first thread, which every block has, or by code that is meant for any size.
      return (entry.second.access.thread == 0 ||
              (candidates.adapts && !dividesThreads(kernel, entry.first))) &&
             overruns.size() == tried.size() && llvm::all_of(overruns, [&](const Hazards &other) {
               return other.outOfBounds.contains(entry.first);
             });
    };
    if (llvm::any_of(first.outOfBounds, holdsForAnySize))
      return std::move(first);
    none.ledger.record(Reason::NoShapeFits);
    return none;
  }

  const model::Kernel &kernel;
  const model::Launch *launch;
  const Candidates &candidates;
  const Budget &budget;
  llvm::function_ref<Hazards(const Shape &)> run;
  std::set<Shape> tried;
  std::vector<Hazards> overruns; ///< of the shapes that did not fit
  Hazards seen;                  ///< under any shape that fits
};

} // namespace

Hazards runGuesses(const model::Kernel &kernel, const model::Launch *launch, const Candidates &candidates,
                   const Budget &budget, llvm::function_ref<Hazards(const Shape &)> run) {
  return Trial(kernel, launch, candidates, budget, run).conclude();
}

} // namespace warpcheck::simt
