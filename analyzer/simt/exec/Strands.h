#pragma once

#include "analyzer/simt/exec/Accesses.h"

namespace warpcheck::simt {

/// Moves lanes along edges, and joins those that arrive at one place.
///
/// Blocks are numbered so that a join comes after all ways to it, and a warp always runs its lowest strand.
/// So lanes reconverge as early as they can, and both sides of a predicated branch are done before their join
/// runs. A lane may be in several strands; their guards then exclude each other, which makes a phi an exact
/// choice.
class Strands : RunPart {
public:
  Strands(const RunPart &run, MemoryOrder &order, const Accesses &accesses)
      : RunPart(run), order(order), accesses(accesses) {}

  static uint64_t orderOf(BlockId block) { return block * kSlotsPerBlock; }
  static bool isBackEdge(const Strand &strand) { return strand.order % kSlotsPerBlock != 0; }

  void follow(Warp &warp, BlockId from, BlockId to, LaneMask lanes, const Lanes &guard);
  /// Makes `strand` ready, merged with the one that is already at its place.
  void enter(Warp &warp, Strand strand, llvm::ArrayRef<Lanes> phis);
  void exit(Warp &warp, LaneMask lanes, BlockId from);

private:
  static constexpr uint64_t kSlotsPerBlock = 1 << 16;

  void join(Strand &into, const Strand &strand);

  MemoryOrder &order;
  const Accesses &accesses;
};

} // namespace warpcheck::simt
