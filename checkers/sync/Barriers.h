#pragma once

#include "analyzer/simt/explore/Explorer.h"
#include "checkers/sync/Classifier.h"

#include <functional>

namespace warpcheck::checkers::sync {

/// Explores a changed copy of the kernel under the same launches.
using Explore = std::function<simt::Hazards(const model::Kernel &)>;

/// A place for a barrier with which the bug is gone and nothing new is found.
std::optional<Repair> findRepair(const Explore &explore, const model::Kernel &kernel,
                                 const simt::Hazards &before, const Bug &bug, bool wholeBlock);

/// Drops each block barrier of a clean kernel in turn. One line for each says whether that was reported.
std::string mutateBarriers(const Explore &explore, const model::Kernel &kernel, const simt::Hazards &clean);

} // namespace warpcheck::checkers::sync
