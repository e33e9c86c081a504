#pragma once

#include "analyzer/simt/plan/Plan.h"

#include <llvm/ADT/SetVector.h>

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
  /// What a stored value is made of.
  struct Sources {
    llvm::SetVector<OpId> values;
    /// Loops that fill a local array. A register holds only their last iteration, so none of their values
    /// can be a determinant.
    llvm::SmallVector<const model::Loop *> fillers;
  };

  bool isClamped(OpId address) const;
  /// Global, constant or argument memory, which is the same for all threads within an interval.
  bool isReadOnly(OpId address) const;
  /// Adds what was put into the private object that `load` reads. Fails unless every path stores it anew.
  bool addSourcesOf(const model::Op &load, Sources &sources) const;
  /// The outermost loop around `writer` that `load` is not in, or null.
  const model::Loop *loopLeftBetween(const model::Op &writer, const model::Op &load) const;
  /// Whether each pass through the loop takes the same branches, and writes the same cells by `writer`.
  bool fillsAlike(const model::Loop &loop, const model::Op &writer) const;

  const Plan &plan;
  const model::Kernel &kernel;
  llvm::BitVector varying; ///< between threads or iterations
  llvm::BitVector costly;  ///< the kernel's work on its data
  llvm::BitVector loaded;  ///< computed from memory, other than the arguments
};

} // namespace warpcheck::simt
