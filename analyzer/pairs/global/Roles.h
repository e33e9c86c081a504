#pragma once

#include "analyzer/pairs/global/Accesses.h"
#include "analyzer/pairs/global/Samples.h"

namespace warpcheck::pairs {

/// What the inputs are to a pair of accesses.
///
/// One that bounds an index, divides one or sizes the launch is a size, and is sampled. Any other in the
/// addresses is a stride or an offset that the caller is free to choose, so a race has to hold for every
/// value of it.
struct Roles {
  std::vector<const Node *> sizes;
  std::vector<const Node *> compared; ///< the sizes that guard an index
  std::vector<const Node *> strides;
  std::vector<Samples::Variation> variations; ///< the samples that might avoid a race, the plain one first
  bool hasUnrelatedGrid = false;              ///< it rests on a number that the kernel does not get
};

Roles assignRoles(TwoThreads &threads, const Buffers &buffers, Samples &samples,
                  llvm::ArrayRef<Term> addresses, llvm::ArrayRef<Term> guards);

} // namespace warpcheck::pairs
