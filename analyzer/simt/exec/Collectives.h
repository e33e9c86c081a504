#pragma once

#include "analyzer/simt/exec/Choices.h"
#include "analyzer/simt/exec/MemoryOrder.h"

namespace warpcheck::simt {

/// Operations that the lanes of a mask do together. Only __syncwarp() orders memory. Lanes that cannot meet
/// at once are parked in their warp, which is all the state there is.
class Collectives : RunPart {
public:
  Collectives(const RunPart &run, Choices &choices, MemoryOrder &order)
      : RunPart(run), choices(choices), order(order) {}

  /// Gives the lanes that go on.
  LaneMask arrive(Warp &warp, const Strand &strand, OpId id);
  /// Releases parked lanes that wait at the same kind of operation with the same mask, at one place or not.
  void matchParked(Warp &warp);
  /// Executes a WholeWarp.
  void requireWholeWarp(Warp &warp, const Strand &strand, OpId id);
  LaneMask membersOf(const Warp &warp, OpId id, unsigned lane);

private:
  using LaneOps = std::array<OpId, kWarpSize>;

  void checkMasks(const Warp &warp, const Strand &strand, OpId id);
  void completeCollective(Warp &warp, LaneMask members, const LaneOps &ops);
  Term shuffled(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane);
  Term reduced(const Warp &warp, LaneMask members, const LaneOps &ops, unsigned lane);

  Choices &choices;
  MemoryOrder &order;
};

} // namespace warpcheck::simt
