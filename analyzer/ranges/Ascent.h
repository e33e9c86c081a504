#pragma once

#include "analyzer/smt/Assignment.h"

namespace warpcheck::ranges {

/// Changes `assignment`, which meets `constraints`, until `value` reaches `goal`, and returns whether it did.
/// It doubles one variable at a time and lets the sizes that bound it follow, which finds most overflows far
/// sooner than a general solver. `factor` goes to `usualFactor` first, so that the shape is believable.
bool ascend(llvm::ArrayRef<smt::Term> constraints, smt::Term value, smt::Term factor, int64_t usualFactor,
            int64_t goal, smt::Assignment &assignment);

} // namespace warpcheck::ranges
