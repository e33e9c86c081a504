#pragma once

#include "analyzer/simt/exec/Loops.h"

namespace warpcheck::simt {

/// The start and the end of a block of code.
///
/// A branch that synchronization depends on is decided: each lane goes one way, and the path says so. Any
/// other is predicated, with both sides run under guards, so one run covers all its outcomes.
class Branches : RunPart {
public:
  Branches(const RunPart &run, Choices &choices, Strands &strands, Loops &loops)
      : RunPart(run), choices(choices), strands(strands), loops(loops) {}

  /// Whether the strand goes on into its block now.
  bool beginBlock(Warp &warp, Strand &strand);
  void branch(Warp &warp, const Strand &strand);

private:
  void predicate(Warp &warp, const Strand &strand, const Lanes &condition);
  LaneMask decide(Warp &warp, const Strand &strand, const Lanes &condition);
  bool isSharedByCluster(const Lanes &condition) const;

  Choices &choices;
  Strands &strands;
  Loops &loops;
  llvm::DenseMap<std::pair<uint64_t, uint32_t>, bool>
      clusterWays; ///< by fork, and by the warp's place in its block
};

} // namespace warpcheck::simt
