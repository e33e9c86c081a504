#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/ADT/BitVector.h>

namespace warpcheck::publication {

/// A branch that was taken, or not, on every path to a block.
struct Guard {
  model::OpId condition;
  bool taken;
};

/// Program order within one iteration of the loops around both operations.
class Order {
public:
  explicit Order(const model::Kernel &kernel);

  bool precedes(model::OpId earlier, model::OpId later) const;
  bool isBetween(model::OpId earlier, model::OpId middle, model::OpId later) const {
    return precedes(earlier, middle) && precedes(middle, later);
  }
  /// Conditions that hold in every iteration of a loop are among them, and those that ended a loop are not.
  llvm::SmallVector<Guard, 4> guardsOf(model::BlockId block) const;

private:
  const model::Kernel &kernel;
  std::vector<uint32_t> positions;
  std::vector<llvm::BitVector> followers;
};

} // namespace warpcheck::publication
