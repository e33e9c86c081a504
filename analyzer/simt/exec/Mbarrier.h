#pragma once

#include "analyzer/simt/exec/Clock.h"
#include "analyzer/simt/exec/Events.h"

#include <llvm/ADT/DenseMap.h>

namespace warpcheck::simt {

/// One mbarrier from its initialization on. The run steps warps in one order, but no verdict here depends on
/// it: an operation belongs to the phase that its thread can know to be current, and one that another order
/// could have put into a different phase is a fault.
class Mbarrier {
public:
  struct Actor {
    Moment moment;
    ClockRef clock;
    Release release = Release::Full;
  };
  using Bytes = std::optional<int64_t>; ///< nothing if their number is not known

  /// `slot` is its place in the vector clocks.
  Mbarrier(uint32_t slot, int64_t count, Moment init);

  /// These give the phase that they count towards.
  uint32_t arrive(const Actor &actor, int64_t count, Bytes expected, bool drop);
  uint32_t expect(const Actor &actor, Bytes bytes);
  uint32_t deliver(const Actor &actor, Bytes bytes);
  void invalidate(const Actor &actor);
  /// For what an earlier fence releases through the next arrival.
  Clock &openRelease() { return *phases.back().released; }

  /// A phase with bytes that are not counted stays open while more could come. If only that keeps it open:
  /// since when.
  std::optional<Time> awaitsUncountedSince() const;
  /// Ends the open phase.
  void complete();
  /// Whether the actor could be adding to a phase that was closed in that way.
  bool mayAddToUncounted(const Actor &actor) const;
  Bytes expectedIn(uint32_t phase) const;

  /// How many phases must be over before a wait for this parity can return.
  uint32_t phasesNeeded(const Actor &actor, int64_t parity) const;
  uint32_t completed() const { return phases.size() - 1; }
  /// Records a wait that needs no more than the completed phases. Gives the clock to acquire, if any.
  ClockRef pass(const Actor &actor, uint32_t needed, bool byParity);
  /// Why a wait for the open phase is stuck.
  Violation diagnose(Moment wait) const;

  const uint32_t slot;
  std::vector<Violation> violations; ///< one of each kind, and a missed phase for each warp
  size_t reported = 0;

private:
  struct Phase {
    PhaseCounts counts;
    std::shared_ptr<Clock> released = std::make_shared<Clock>();
    ClockRef lastJoined;
    Release lastRelease = Release::Passed;
    std::vector<Moment> arrivals;
    std::vector<Moment> transfers; ///< expectations and deliveries
    std::vector<Moment> waits;     ///< by parity, that this phase ended
    std::vector<Moment> passedBy;  ///< waits that went through on the phase before, and learned nothing
    bool expectsUnknown = false;
    bool getsUnknown = false;
  };

  void use(const Actor &actor);
  /// `byWarps` takes the arrivals that one instruction makes, as on each block of a cluster, to land
  /// together.
  uint32_t knownPhases(const Actor &actor, bool byWarps = false) const;
  Phase &contribute(const Actor &actor, Fault ifUnordered);
  void addTransfer(const Actor &actor, Phase &phase);
  uint32_t completeIfDue();
  void report(Fault fault, Moment at, const Phase *phase, std::vector<Moment> related = {});
  static std::vector<Moment> landmarksOf(const Phase &phase);

  Moment init;
  Moment invalidation;
  int64_t expectedArrivals;
  std::vector<Phase> phases;
  llvm::DenseMap<uint32_t, Moment> lastUses; ///< by thread
};

} // namespace warpcheck::simt
