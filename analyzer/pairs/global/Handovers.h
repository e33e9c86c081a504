#pragma once

#include "analyzer/publication/Order.h"

namespace warpcheck::pairs {

/// Where a flag, a ticket, a lock or a barrier of the grid may order two accesses. Whether it does so
/// correctly is for `publication/` to say, so that one bug is never reported by both.
class Handovers {
public:
  Handovers(const model::Kernel &kernel, const publication::Order &order);

  bool mayOrder(model::OpId a, model::OpId b, bool inOneBlock) const;

private:
  bool canFollow(model::OpId earlier, model::OpId later) const;

  const model::Kernel &kernel;
  const publication::Order &order;
  std::vector<model::OpId> waits;
  std::vector<model::OpId> waitsInBlock; ///< on shared memory
  std::vector<model::OpId> signals;
};

} // namespace warpcheck::pairs
