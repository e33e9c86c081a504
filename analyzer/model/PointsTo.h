#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallBitVector.h>

namespace warpcheck::model {

/// The memory objects that each value may point into, through integers and through memory too.
class PointsTo {
public:
  explicit PointsTo(const Kernel &kernel);

  /// Indexed by object. Empty for pointer arguments and for pointers read from global memory.
  const llvm::SmallBitVector &objects(OpId value) const { return targets[value]; }
  bool mayBeIn(OpId value, Space space) const;
  bool mayBeGlobal(OpId value) const;

private:
  const Kernel &kernel;
  std::vector<llvm::SmallBitVector> targets;
  std::vector<bool> external;
};

} // namespace warpcheck::model
