#pragma once

#include "analyzer/simt/exec/Targets.h"

namespace warpcheck::simt {

/// Happens-before, as vector clocks.
///
/// Warps are stepped in one order, and the hardware may take any. So an access is over for a thread only if
/// that thread's clock says so, and a clock grows only by a barrier, an mbarrier phase, or a release that an
/// acquire has read. That the run happened to do something earlier never raises a clock. Clocks are shared
/// and never changed, so a logged access keeps those of its time.
class MemoryOrder : RunPart {
public:
  explicit MemoryOrder(const RunPart &run);

  /// A place in the clocks for a barrier or an mbarrier.
  uint32_t newSlot() { return nextSlot++; }
  /// Adds to `into` all that these lanes have done and seen.
  void publish(const Warp &warp, LaneMask lanes, Clock &into) const;
  void acquire(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  /// Lets the threads that pass one wait share the resulting clock.
  void acquireInLane(const Warp &warp, unsigned lane, const ClockRef &clock);
  /// For a `clock` that the lanes have just been published into.
  void setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  void synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target);
  void fence(const Warp &warp, const Strand &strand, OpId id);
  /// What the thread's last fence has released; null if it has run none.
  const ClockRef &fencedBy(uint32_t thread) const { return threads[thread].fenced; }
  /// The accesses that a proxy fence has ordered before the thread's next bulk copy.
  ClockRef proxyFencedFor(uint32_t thread) const;

private:
  struct ThreadState {
    ClockRef fenced;   ///< what a later relaxed store publishes
    ClockRef observed; ///< what a later fence acquires
  };

  std::vector<ThreadState> threads;
  uint32_t nextSlot;
  llvm::DenseMap<Term, ClockRef> flagClocks; ///< what has been released through each address
  std::vector<std::pair<Moment, ClockRef>> proxyFences;
  struct {
    ClockRef from, with, result;
  } lastAcquired;
};

} // namespace warpcheck::simt
