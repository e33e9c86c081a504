#pragma once

#include "analyzer/model/PointsTo.h"
#include "analyzer/model/Recorder.h"

namespace warpcheck::simt {

/// A run takes a pointer with no known object for a global one. This records the accesses for which that may
/// be wrong: those that say they are shared, and those that may have got a shared pointer back from global
/// memory.
void recordLostPointers(const model::Kernel &kernel, const model::PointsTo &pointsTo,
                        model::Recorder &ledger);

} // namespace warpcheck::simt
