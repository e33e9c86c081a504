#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// The stride at which the candidate's index is as modest as real shapes have it: a row, a matrix or a whole
/// sample, by the dimensions that the address shows inside it.
int64_t usualFactor(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route);

} // namespace warpcheck::ranges
