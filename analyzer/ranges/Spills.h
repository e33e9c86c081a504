#pragma once

#include "analyzer/model/PointsTo.h"

namespace warpcheck::ranges {

/// Pairs each load of an index or a pointer from shared or private memory with one earlier store that can
/// have put it there: to the same member if there is one, and of a value that comes from the grid or from
/// global memory if there is one, since only those grow.
std::vector<std::pair<model::OpId, model::OpId>> pairLoadsWithStores(const model::Kernel &kernel,
                                                                     const model::PointsTo &pointsTo);

} // namespace warpcheck::ranges
