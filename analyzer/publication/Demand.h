#pragma once

#include "analyzer/publication/Thread.h"

namespace warpcheck::publication {

/// The bits of each value that some other values are computed from.
class Demand {
public:
  /// With a `thread`, only as that thread computes them.
  Demand(const model::Kernel &kernel, const Order &order, llvm::ArrayRef<model::OpId> results,
         Thread *thread = nullptr);

  uint64_t bitsOf(model::OpId id) const { return bits.lookup(id); }
  /// Whether the results pool what several lanes hold.
  bool crossesLanes() const { return pooled; }

private:
  void need(model::OpId id, uint64_t mask);
  void expand(const model::Op &op, uint64_t mask);
  void expandPhi(const model::Op &op, uint64_t mask);
  std::optional<int64_t> knownValue(model::OpId id) const;

  const model::Kernel &kernel;
  const Order &order;
  Thread *thread;
  llvm::DenseMap<model::OpId, uint64_t> bits;
  std::vector<model::OpId> work;
  bool pooled = false;
};

} // namespace warpcheck::publication
