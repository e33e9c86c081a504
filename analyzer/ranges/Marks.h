#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::ranges {

/// The number that `comparison` tests, through operations with constants, if an extreme value of it gives
/// another outcome than `usual`; otherwise kNone. Such a value is a mark, as -1 is for a padded row.
model::OpId markTestedBy(const model::Kernel &kernel, model::OpId comparison, bool usual);

} // namespace warpcheck::ranges
