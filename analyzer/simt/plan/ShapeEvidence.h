#pragma once

#include "analyzer/simt/plan/Plan.h"

#include <set>

namespace warpcheck::simt {

/// What a kernel's own code says of the block that it was written for.
///
/// An author gives each thread a place of its own, so an index that moves by `k` from thread to thread has
/// room up to its next larger stride: a row, the array, the next block or the next iteration. The least room
/// that all threads use is the size. It is a guess, which a run then tries; see Guesses.h.
struct ShapeEvidence {
  struct Axis {
    bool isToldApart = false;    ///< its index is used, and for more than the thread's flat number
    uint32_t size = 0;           ///< 0 if nothing shows it
    bool isCorroborated = false; ///< an array and a stride agree on it
    uint32_t atLeast = 1;        ///< or else a test of the index would have no use
  };

  std::array<Axis, 3> axes;
  bool adapts = false;           ///< it reads `blockDim`
  bool countsThreads = false;    ///< a named barrier does, and `atLeast` may be the very size
  bool rowsAreWarps = false;     ///< it works a warp at a time, and tells rows apart
  bool flattens = false;         ///< it makes one number of several axes, with `blockDim`
  std::set<uint32_t> thresholds; ///< what it compares `blockDim.x` with
};

ShapeEvidence findShapeEvidence(const Plan &plan);

} // namespace warpcheck::simt
