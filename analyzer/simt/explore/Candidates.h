#pragma once

#include "analyzer/simt/plan/ShapeEvidence.h"

namespace warpcheck::simt {

/// The shapes to try where no launch fixes the block.
struct Candidates {
  /// The shape whose threads fill the kernel's arrays, then smaller ones in case it does not fit. Empty if
  /// the code pins none.
  std::vector<Shape> pinned;
  bool isCorroborated = false; ///< an overrun under the first of them is the kernel's fault
  bool adapts = false;         ///< the kernel is written for other sizes too
  std::vector<Shape> others;   ///< usual sizes first, then each side of each threshold, then an odd size
};

Candidates candidatesFor(const ShapeEvidence &evidence, uint32_t launchBound);

/// Usual widths on both sides of each threshold.
std::vector<uint32_t> widthsAround(const std::set<uint32_t> &thresholds);

} // namespace warpcheck::simt
