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
  void publish(const Warp &warp, LaneMask lanes, Clock &into, Release how = Release::Full) const;
  /// Adds what their last fences have released, to their own block or to others.
  void publishFenced(const Warp &warp, LaneMask lanes, Clock &into, bool toOtherBlocks) const;
  void acquire(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  /// Lets the threads that pass one wait share the resulting clock.
  void acquireInLane(const Warp &warp, unsigned lane, const ClockRef &clock);
  /// For a relaxed wait: the stores that `clock` releases are acquired only by a later fence.
  void observeInLane(const Warp &warp, unsigned lane, const ClockRef &clock);
  /// For a `clock` that the lanes have just been published into.
  void setClocks(const Warp &warp, LaneMask lanes, const ClockRef &clock);
  void synchronizeThroughFlag(const Warp &warp, OpId id, const Target &target);
  void fence(const Warp &warp, const Strand &strand, OpId id);

private:
  struct Fenced {
    ClockRef clock;
    Time time = 0;
  };
  struct ThreadState {
    Fenced passed;   ///< by its last fence of any kind that releases
    Fenced forBlock; ///< what a later relaxed operation publishes
    Fenced forCluster;
    bool fencesInits = false;
    ClockRef observed; ///< what a later fence acquires
  };
  struct Join {
    ClockRef from, with, result;
    Release how = Release::Full;
  };

  ClockRef joinShared(const ClockRef &from, const ClockRef &with, Release how);

  std::vector<ThreadState> threads;
  uint32_t nextSlot;
  llvm::DenseMap<Term, ClockRef> flagClocks; ///< what has been released through each address
  std::array<Join, 64>
      recentJoins; ///< the lanes of a warp, and the warps of a group, mostly repeat each other's
  size_t joins = 0;
};

} // namespace warpcheck::simt
