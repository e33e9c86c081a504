#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// The candidates that are no product of a growing index: counts, counters and starts of ranges that have 32
/// bits where a flat index needs more, and offsets of planes that no grid or run-time loop picks.
std::vector<Candidate> findCounts(const Dataflow &flow, Layout &layout,
                                  llvm::ArrayRef<model::Launch> launches, model::Recorder &ledger);

} // namespace warpcheck::ranges
