#pragma once

#include "analyzer/model/PointsTo.h"

#include <map>

namespace warpcheck::unwritten {

/// What the side of a branch that a thread did not take would have written, had the data been different.
class Sides {
public:
  explicit Sides(const model::Kernel &kernel) : kernel(kernel), pointsTo(kernel) {}

  /// The shared objects, from `side` up to where the sides of `branch` meet. An update of what was there does
  /// not count.
  const llvm::SmallBitVector &writtenIn(model::BlockId branch, model::BlockId side);
  bool readsShared() const;

  const model::Kernel &kernel;
  const model::PointsTo pointsTo;

private:
  /// A flag that gets only one value says nothing unless it can stay unset, so no data is sure to set it.
  bool isOnlySet(unsigned object) const;

  std::map<std::pair<model::BlockId, model::BlockId>, llvm::SmallBitVector> known;
};

/// Whether a write gives its bytes a value that does not depend on the one that they had.
bool overwrites(const model::Kernel &kernel, const model::Op &write);

} // namespace warpcheck::unwritten
