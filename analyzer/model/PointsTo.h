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
  /// Whether the objects that `address` points into may contain such a pointer.
  bool mayHoldPointerInto(OpId address, Space space) const;

private:
  void propagate(OpId id);
  void flow(size_t to, size_t from);
  void read(size_t to, OpId address);
  void write(OpId address, size_t from);
  size_t contentsOf(size_t object) const { return kernel.ops.size() + object; }

  const Kernel &kernel;
  /// For each value, and then for the contents of each object.
  std::vector<llvm::SmallBitVector> targets;
  std::vector<bool> external;
  bool changed = true;
};

} // namespace warpcheck::model
