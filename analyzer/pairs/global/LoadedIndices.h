#pragma once

#include "analyzer/pairs/global/Accesses.h"

namespace warpcheck::pairs {

/// The parts of two addresses that come from memory. A competent author's indices differ where they have to,
/// so two are equal only if they are loaded from one place.
struct LoadedIndices {
  std::vector<const Node *> common; ///< in both addresses, with those that they are loaded through
  /// Only in one, and sure to hit what the other touches densely: a counter's bin, or a place in a block's
  /// row.
  std::vector<const Node *> labels;
  bool hasUnrelated = false;

  bool any() const { return !common.empty() || !labels.empty() || hasUnrelated; }
};

LoadedIndices matchLoadedIndices(TwoThreads &threads, const Buffers &buffers, const Access &a,
                                 const Access &b);

/// That one place holds one value. The solver takes each load in `roots` for a variable of its own.
std::vector<Term> consistencyOfLoads(smt::Terms &terms, llvm::ArrayRef<Term> roots);

} // namespace warpcheck::pairs
