#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// Above any vocabulary or width, and as much as the longest context.
inline constexpr int64_t kLongestRow = 1 << 20;

/// The stride at which the candidate's index is as modest as real shapes have it: a head, a row, a matrix or
/// a whole sample, by the dimensions that the address shows inside it.
int64_t usualFactor(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route);

/// Holds the lengths of rows to what models have. A stride that is no bound, or spans more than a row, can be
/// a whole sample.
std::vector<Term> usualRows(const Dataflow &flow, Layout &layout, Thread &thread, const Candidate &candidate,
                            const Route &route, Term factor);

/// Whether the kernel writes indices for each row of the candidate, as a router or a top-k does. Such a row
/// is a token's; other rows may be those of each head of a token, and so many more.
bool picksForEachRow(const Dataflow &flow, Layout &layout, const Candidate &candidate, const Route &route);

} // namespace warpcheck::ranges
