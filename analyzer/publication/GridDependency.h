#pragma once

#include "analyzer/publication/Addresses.h"
#include "analyzer/publication/Order.h"

namespace warpcheck::publication {

/// Which operations can run while the kernel launched before this one has not ended. Where that is in doubt,
/// an operation is taken to be covered: a wait under a flag is taken to be there whenever it is needed, and
/// any synchronization with a thread that may have waited passes the wait on.
class GridDependency {
public:
  explicit GridDependency(const model::Kernel &kernel);

  bool isExposed(model::OpId id) const;

  std::vector<model::OpId> waits;

private:
  bool isOfSomeThreads(model::OpId id) const;

  const model::Kernel &kernel;
  Addresses addresses;
  Order order;
  std::vector<model::OpId> relays; ///< barriers and waits on mbarriers that do not come before all waits
};

} // namespace warpcheck::publication
