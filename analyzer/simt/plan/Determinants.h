#pragma once

#include "analyzer/simt/plan/Plan.h"

namespace warpcheck::simt {

/// Threads whose index is clamped store to one place, which is harmless if they store one value. Computing
/// the values would take most of a kernel's work, so this finds indices that they are functions of.
class Determinants {
public:
  /// The plan's slice must be complete but for these.
  explicit Determinants(const Plan &plan);

  /// Values that, where they are equal, make two executions of the store in one interval store the same.
  /// Nothing if its address is not clamped, or if they would cost as much as the value.
  std::optional<std::vector<OpId>> of(OpId store) const;

private:
  bool isClamped(OpId address) const;
  /// Global, constant or argument memory, which is the same for all threads within an interval.
  bool isReadOnly(OpId address) const;
  /// The values that were put into the private object that `load` reads, if every path stores them anew.
  std::optional<llvm::SmallVector<OpId>> sourcesOf(const model::Op &load) const;

  const Plan &plan;
  const model::Kernel &kernel;
  llvm::BitVector varying; ///< between threads or iterations
  llvm::BitVector costly;  ///< the kernel's work on its data
  llvm::BitVector loaded;  ///< computed from memory, other than the arguments
};

} // namespace warpcheck::simt
