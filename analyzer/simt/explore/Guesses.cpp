#include "analyzer/simt/explore/Guesses.h"

namespace warpcheck::simt {
namespace {

using model::Reason;

// More guesses could only take warnings away.
constexpr size_t kGuessesToAgree = 3;

bool hasFault(const Hazards &hazards, const ProtocolError &error) {
  return llvm::any_of(hazards.protocolErrors, [&](const ProtocolError &own) {
    return own.fault == error.fault && own.at.op == error.at.op;
  });
}

/// A broken barrier or protocol that `other` does not have ends runs early, and marks the guess as wrong.
bool breaksAlone(const Hazards &hazards, const Hazards &other) {
  return llvm::any_of(hazards.divergences,
                      [&](const auto &entry) { return !other.divergences.contains(entry.first); }) ||
         llvm::any_of(hazards.protocolErrors,
                      [&](const ProtocolError &error) { return !hasFault(other, error); });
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
  std::erase_if(found.protocolErrors, [&](const ProtocolError &error) { return !hasFault(other, error); });
}

/// The operations at which there is a warning.
std::set<OpId> faultsOf(const Hazards &hazards) {
  std::set<OpId> ops;
  for (const auto &[pair, conflict] : hazards.conflicts)
    if (!conflict.needsEqualData)
      ops.insert({pair.first, pair.second});
  for (const auto &[op, divergence] : hazards.divergences)
    ops.insert(op);
  for (const ProtocolError &error : hazards.protocolErrors)
    ops.insert(error.at.op);
  return ops;
}

Hazards withNoFittingGuess(const model::Kernel &kernel, const model::Launch *launch,
                           std::optional<Hazards> misfit) {
  Hazards none(kernel);
  if (!misfit || misfit->outOfBounds.empty())
    return none;
  none.someRunEnded = true;
  // A launch that sizes the memory by the block is wrong whatever size its caller picks.
  if (launch && !launch->dynamicSharedBytes.isConstant() &&
      kernel.objects[misfit->outOfBounds.begin()->second.element.object].dynamic)
    return *std::move(misfit);
  none.ledger.record(Reason::NoShapeFits);
  return none;
}

} // namespace

Hazards runGuesses(const model::Kernel &kernel, const model::Launch *launch, llvm::ArrayRef<Shape> shapes,
                   llvm::function_ref<Hazards(const Shape &)> run) {
  std::optional<Hazards> agreed;
  std::optional<Hazards> misfit;
  Hazards all(kernel);
  std::set<OpId> faults;
  size_t fitting = 0;
  for (const Shape &shape : shapes) {
    if (agreed && (volumeOf(shape) <= kWarpSize || !agreed->hasWarnings() || fitting == kGuessesToAgree))
      break;
    Hazards hazards = run(shape);
    if (!hazards.outOfBounds.empty() || (!hazards.someRunEnded && !hazards.ledger.hasGap())) {
      if (!misfit || misfit->outOfBounds.empty())
        misfit = std::move(hazards);
      continue;
    }
    ++fitting;
    all.mergeCoverage(hazards);
    faults.merge(faultsOf(hazards));
    if (!agreed || (breaksAlone(*agreed, hazards) && !breaksAlone(hazards, *agreed)))
      agreed = std::move(hazards);
    else if (!breaksAlone(hazards, *agreed) || breaksAlone(*agreed, hazards))
      intersect(*agreed, hazards);
  }
  if (!agreed)
    return withNoFittingGuess(kernel, launch, std::move(misfit));
  const std::set<OpId> kept = faultsOf(*agreed);
  for (const OpId op : faults)
    if (!kept.contains(op))
      model::Recorder(kernel, all.ledger).record(Reason::ShapeDependent, kernel.ops[op].site);
  all.merge(*std::move(agreed));
  return all;
}

} // namespace warpcheck::simt
