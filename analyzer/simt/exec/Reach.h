#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseSet.h>

namespace warpcheck::simt {

/// Where runs have been, and where a bound kept them from going on.
struct Reach {
  explicit Reach(const model::Kernel &kernel)
      : blocks(kernel.blocks.size()), shortenedLoops(kernel.loops.size()),
        sampledForks(kernel.blocks.size()) {}

  void merge(const Reach &other) {
    blocks |= other.blocks;
    shortenedLoops |= other.shortenedLoops;
    sampledForks |= other.sampledForks;
    failablePeeks.insert_range(other.failablePeeks);
    someRunTrapped |= other.someRunTrapped;
  }

  llvm::BitVector blocks;
  llvm::BitVector shortenedLoops; ///< cut, leapt, or left while they could have gone on
  llvm::BitVector sampledForks;   ///< branches that were not tried in all combinations with the others
  llvm::DenseSet<model::OpId> failablePeeks; ///< tests of an mbarrier whose phase was not known to be over
  bool someRunTrapped = false;
};

} // namespace warpcheck::simt
