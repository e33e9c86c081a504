#pragma once

#include "analyzer/model/Obligations.h"
#include "analyzer/simt/exec/Reach.h"
#include "analyzer/simt/plan/Plan.h"

namespace warpcheck::simt {

/// One for each operation that synchronizes, is not modelled, or may touch shared memory. The slice is not
/// asked.
model::Obligations obligationsOf(const model::Kernel &kernel, const model::PointsTo &pointsTo);

/// Closes the operations that no run reached because none can.
///
/// A run leaves out an edge only if its condition is false for every thread, or the solver has refuted it.
/// That refutation holds for the states that were run. It carries over to all others unless the condition
/// depends on something in which they were a sample: a loop that was shortened, or a combination of branches.
void closeUnreachable(const Plan &plan, const Reach &reach, model::Obligations &obligations);

} // namespace warpcheck::simt
