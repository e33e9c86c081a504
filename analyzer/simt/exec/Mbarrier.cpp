#include "analyzer/simt/exec/Mbarrier.h"

#include "analyzer/model/Operation.h"

namespace warpcheck::simt {
namespace {

constexpr int64_t kLargestCount = (1 << 20) - 1;

/// One lane commonly signals for its whole warp, so any lane's progress stands for the warp's.
bool isWarpVisible(Moment moment, uint32_t observer, const Clock &clock) {
  const uint32_t first = moment.thread - (moment.thread % kWarpSize);
  return llvm::any_of(llvm::seq(first, first + kWarpSize), [&](uint32_t thread) {
    return Moment{moment.op, thread, moment.time}.isVisibleTo(observer, clock);
  });
}

} // namespace

Mbarrier::Mbarrier(uint32_t slot, int64_t count, Moment init)
    : slot(slot), init(init), expectedArrivals(count), phases(1) {
  phases[0].counts.expectedArrivals = count;
  if (count < 1 || count > kLargestCount)
    report(Fault::CountOutOfRange, init, phases.data());
}

std::vector<Moment> Mbarrier::landmarksOf(const Phase &phase) {
  std::vector<Moment> moments;
  for (const auto *list : {&phase.transfers, &phase.arrivals})
    for (const Moment moment : *list)
      if (llvm::none_of(moments, [&](Moment seen) { return seen.op == moment.op; }))
        moments.push_back(moment);
  return moments;
}

void Mbarrier::report(Fault fault, Moment at, const Phase *phase, std::vector<Moment> related) {
  if (llvm::any_of(violations, [&](const Violation &seen) {
        return seen.fault == fault &&
               (fault != Fault::MissedPhase || seen.at.thread / kWarpSize == at.thread / kWarpSize);
      }))
    return;
  if (phase)
    llvm::append_range(related, landmarksOf(*phase));
  if (at.op != init.op)
    related.push_back(init);
  violations.push_back({fault, at, std::move(related), phase ? std::optional(phase->counts) : std::nullopt});
}

void Mbarrier::use(const Actor &actor) {
  if (!init.isVisibleTo(actor.moment.thread, *actor.clock))
    report(Fault::InitNotVisible, actor.moment, nullptr);
  if (invalidation.happened())
    report(Fault::UsedAfterInvalidation, actor.moment, nullptr, {invalidation});
  lastUses[actor.moment.thread] = actor.moment;
}

void Mbarrier::invalidate(const Actor &actor) {
  use(actor);
  invalidation = actor.moment;
  std::optional<Moment> unordered;
  for (const auto &[thread, moment] : lastUses)
    if (!isWarpVisible(moment, actor.moment.thread, *actor.clock) &&
        (!unordered || thread < unordered->thread))
      unordered = moment;
  if (unordered)
    report(Fault::UsedAfterInvalidation, *unordered, nullptr, {invalidation});
}

uint32_t Mbarrier::knownPhases(const Actor &actor, bool byWarps) const {
  uint32_t known = (*actor.clock)[slot];
  // A thread that has seen every arrival needs no wait to know that the phase is over.
  while (known < completed() && phases[known].transfers.empty() &&
         llvm::all_of(
             llvm::reverse(phases[known].arrivals),
             [&](Moment arrival) {
               return arrival.isVisibleTo(actor.moment.thread, *actor.clock) ||
                      (byWarps && isWarpVisible(arrival, model::kNone, *actor.clock));
             }))
    ++known;
  return known;
}

Mbarrier::Phase &Mbarrier::contribute(const Actor &actor, Fault ifUnordered) {
  use(actor);
  if (const uint32_t known = knownPhases(actor, /*byWarps=*/true); known < completed())
    report(ifUnordered, actor.moment, &phases[known]);
  Phase &phase = phases.back();
  if (phase.lastJoined != actor.clock || actor.release > phase.lastRelease) {
    phase.released->join(*actor.clock, actor.release);
    phase.lastJoined = actor.clock;
    phase.lastRelease = actor.release;
  }
  phase.released->raiseThread(actor.moment.thread, actor.moment.time, actor.release);
  return phase;
}

void Mbarrier::addTransfer(const Actor &actor, Phase &phase) {
  phase.transfers.push_back(actor.moment);
  for (const Moment wait : std::exchange(phase.passedBy, {}))
    if (!isWarpVisible(wait, actor.moment.thread, *actor.clock))
      report(Fault::EarlyWait, wait, &phase);
}

uint32_t Mbarrier::completeIfDue() {
  const uint32_t current = completed();
  Phase &phase = phases.back();
  const PhaseCounts &counts = phase.counts;
  if (counts.arrivals > counts.expectedArrivals && !phase.arrivals.empty())
    report(Fault::ExcessArrivals, phase.arrivals.back(), &phase);
  // Bytes may land before they are expected, so only the end of the phase can compare the two.
  if (counts.arrivals >= counts.expectedArrivals && counts.expectedBytes == counts.deliveredBytes &&
      !phase.expectsUnknown && !phase.getsUnknown)
    complete();
  return current;
}

std::optional<Time> Mbarrier::awaitsUncountedSince() const {
  const Phase &phase = phases.back();
  const PhaseCounts &counts = phase.counts;
  const bool mayAddUp =
      phase.expectsUnknown || (phase.getsUnknown && counts.deliveredBytes < counts.expectedBytes);
  return mayAddUp && !phase.arrivals.empty() && counts.arrivals >= counts.expectedArrivals
             ? std::optional(phase.arrivals.back().time)
             : std::nullopt;
}

bool Mbarrier::mayAddToUncounted(const Actor &actor) const {
  const uint32_t known = knownPhases(actor);
  return known < completed() && (phases[known].expectsUnknown || phases[known].getsUnknown);
}

Mbarrier::Bytes Mbarrier::expectedIn(uint32_t phase) const {
  return phases[phase].expectsUnknown ? Bytes() : phases[phase].counts.expectedBytes;
}

void Mbarrier::complete() {
  const uint32_t current = completed();
  Phase &phase = phases.back();
  phase.lastJoined = nullptr;
  phase.released->raise(slot, current + 1);
  if (current > 0)
    for (const Moment wait : phases[current - 1].waits)
      if (!isWarpVisible(wait, model::kNone, *phase.released))
        report(Fault::MissedPhase, wait, &phase);
  phases.emplace_back().counts = {current + 1, expectedArrivals};
}

uint32_t Mbarrier::arrive(const Actor &actor, int64_t count, Bytes expected, bool drop) {
  Phase &phase = contribute(actor, Fault::ExcessArrivals);
  phase.counts.arrivals += count;
  phase.counts.expectedBytes += expected.value_or(0);
  phase.expectsUnknown |= !expected;
  phase.arrivals.push_back(actor.moment);
  if (expected != 0)
    addTransfer(actor, phase);
  if (phase.counts.expectedBytes > kLargestCount)
    report(Fault::CountOutOfRange, actor.moment, &phase);
  if (drop)
    expectedArrivals -= count;
  return completeIfDue();
}

uint32_t Mbarrier::expect(const Actor &actor, Bytes bytes) {
  Phase &phase = contribute(actor, Fault::ExcessBytes);
  phase.counts.expectedBytes += bytes.value_or(0);
  phase.expectsUnknown |= !bytes;
  addTransfer(actor, phase);
  return completeIfDue();
}

uint32_t Mbarrier::deliver(const Actor &actor, Bytes bytes) {
  Phase &phase = contribute(actor, Fault::ExcessBytes);
  phase.counts.deliveredBytes += bytes.value_or(0);
  phase.getsUnknown |= !bytes;
  addTransfer(actor, phase);
  return completeIfDue();
}

uint32_t Mbarrier::phasesNeeded(const Actor &actor, int64_t parity) const {
  const uint32_t known = knownPhases(actor);
  return (known & 1) == (parity & 1) ? known + 1 : known;
}

ClockRef Mbarrier::pass(const Actor &actor, uint32_t needed, bool byParity) {
  use(actor);
  if (byParity && needed == (*actor.clock)[slot]) {
    if (Phase &next = phases[needed]; !next.transfers.empty())
      report(Fault::EarlyWait, actor.moment, &next);
    else
      next.passedBy.push_back(actor.moment);
  }
  if (needed == 0)
    return nullptr;
  if (byParity && needed < completed())
    report(Fault::MissedPhase, actor.moment, &phases[needed]);
  std::vector<Moment> &waits = phases[needed - 1].waits;
  if (byParity && (waits.empty() || waits.back().time != actor.moment.time))
    waits.push_back(actor.moment);
  return phases[needed - 1].released;
}

Violation Mbarrier::diagnose(Moment wait) const {
  const Phase &phase = phases.back();
  const PhaseCounts &counts = phase.counts;
  Fault fault = Fault::MissingArrivals;
  if (counts.arrivals >= counts.expectedArrivals)
    fault = phase.getsUnknown ? Fault::ExcessBytes : Fault::BytesDiffer;
  else if (counts.arrivals == 0 && phase.transfers.empty())
    fault = Fault::WaitNeverEnds;
  std::vector<Moment> related = landmarksOf(phase);
  related.push_back(init);
  return {fault, wait, std::move(related), counts};
}

} // namespace warpcheck::simt
