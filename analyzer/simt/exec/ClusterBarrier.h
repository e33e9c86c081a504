#pragma once

#include "analyzer/simt/exec/MemoryOrder.h"

namespace warpcheck::simt {

/// The barrier of a cluster, whose arrival and wait are separate operations. A thread's nth arrival belongs
/// to the nth phase, whatever order the warps run in.
class ClusterBarrier : RunPart {
public:
  ClusterBarrier(const RunPart &run, MemoryOrder &order)
      : RunPart(run), order(order), arrivalsOf(warps.size() * kWarpSize), openArrivals(arrivalsOf.size()) {}

  void arrive(Warp &warp, const Strand &strand, OpId id);
  /// Gives the lanes that go on.
  LaneMask pass(Warp &warp, LaneMask lanes);

private:
  struct Phase {
    std::shared_ptr<Clock> clock = std::make_shared<Clock>();
    Clock progress;
    bool complete = false;
  };

  MemoryOrder &order;
  std::vector<uint32_t> arrivalsOf; ///< by thread
  std::vector<Moment> openArrivals; ///< by thread, the one that it has not waited for
  std::vector<Phase> phases;
};

} // namespace warpcheck::simt
