#pragma once

#include "analyzer/simt/explore/Explorer.h"
#include "checkers/sync/Classifier.h"

#include <functional>

namespace warpcheck::checkers::sync {

/// Explores a changed copy of the kernel under the same launches; see simt::Request::earlier.
using Explore =
    std::function<simt::Hazards(const model::Kernel &, llvm::ArrayRef<const simt::Conflict *> earlier)>;

/// A place for a barrier with which the bug is gone and nothing new is found.
std::optional<Repair> findRepair(const Explore &explore, const model::Kernel &kernel,
                                 const simt::Hazards &before, const Bug &bug, bool wholeBlock);

} // namespace warpcheck::checkers::sync
