#pragma once

#include "analyzer/simt/exec/Navigator.h"
#include "analyzer/simt/exec/RunPart.h"

namespace warpcheck::simt {

/// The places where a run commits to something about its inputs. Each adds a condition to the path, and the
/// path's assignment keeps satisfying all of them, so whatever the run goes on to do can really happen.
class Choices : RunPart {
public:
  Choices(const RunPart &run, Navigator &navigator) : RunPart(run), navigator(navigator) {}

  Fork forkAt(const Warp &warp, BlockId block, unsigned lane) const;
  LaneMask decide(const Fork &fork, const Lanes &condition, LaneMask lanes) {
    return navigator.decide(path, fork, condition, lanes);
  }
  /// An operand that has to be concrete. The path keeps it so, and another run tries a second value.
  int64_t pin(const Warp &warp, OpId id, Role role, unsigned lane);
  void assume(const Strand &strand, const Lanes &condition);

private:
  Navigator &navigator;
};

} // namespace warpcheck::simt
