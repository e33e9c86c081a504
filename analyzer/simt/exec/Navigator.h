#pragma once

#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/simt/exec/Path.h"
#include "analyzer/simt/plan/Plan.h"

namespace warpcheck::simt {

/// A warp at a branch that synchronization depends on, with a condition that is not known.
struct Fork {
  BlockId block = 0;
  uint64_t instance = 0;    ///< the same for the warps that are at this branch for the same time
  OpId lastBarrier = kNone; ///< where the edge that leads here starts
  uint64_t previous = 0;    ///< the fork before this one, and its outcome
  unsigned iteration = 0;
  unsigned warp = 0;
  std::optional<bool> exit; ///< the outcome that leaves the loop
  bool preferred = true;    ///< the outcome behind which more code lies
  bool mustStay = false;
  bool sizesKnown = false; ///< the launch fixes everything but which block this is
};

/// Chooses a run's way wherever the inputs leave it open.
class Navigator {
public:
  Navigator() = default;
  Navigator(const Navigator &) = delete;
  Navigator &operator=(const Navigator &) = delete;
  virtual ~Navigator() = default;

  /// The lanes that take the branch. Adds that outcome to the path.
  virtual LaneMask decide(Path &path, const Fork &fork, const Lanes &condition, LaneMask lanes) = 0;
  /// Adds `equality`, which the path's assignment satisfies.
  virtual void pin(Path &path, const Fork &fork, Term equality) = 0;
};

} // namespace warpcheck::simt
