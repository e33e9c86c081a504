#pragma once

#include "analyzer/model/Kernel.h"

#include <cmath>

namespace warpcheck::simt {

/// The part of an index or address that moves by constant amounts. Other addends are left out, so a form is
/// evidence of what the author meant, and proves nothing.
struct IndexForm {
  std::array<double, 3> perThread{}; ///< a fraction where threads share a value, as in `threadIdx.x / 32`
  std::array<double, 3> sharers{1, 1, 1}; ///< how many threads have the same value
  llvm::SmallVector<double, 2> strides;   ///< from one block to the next, or one iteration to the next
  double constant = 0;
  uint32_t object = model::kNone;
  bool isSum = false; ///< it holds the forms of its operands

  /// From one value to the next.
  double step(size_t axis) const { return std::abs(perThread[axis]) * sharers[axis]; }
  bool followsThread() const { return perThread != std::array<double, 3>{}; }
};

/// By operation. A loop variable that starts at the thread's index has its form, but hands none on: its
/// loop's test bounds it, whatever the block's size.
std::vector<IndexForm> indexFormsOf(const model::Kernel &kernel);

} // namespace warpcheck::simt
