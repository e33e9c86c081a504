#pragma once

#include "analyzer/pairs/global/TwoThreads.h"

namespace warpcheck::pairs {

/// A condition under which the first thread's store `a` and the second's store `b` write different values.
///
/// Floating-point results are beyond the solver, so values count as different when one is computed from an
/// index, or from an element, that the other is not. What a warp or a block pools is the same in its threads.
Term storeDifferentValues(TwoThreads &threads, OpId a, OpId b);

} // namespace warpcheck::pairs
