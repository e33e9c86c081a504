#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// The products such as `(rows - 1) * cols`, from where a loop over those rows steps back. Nothing in them
/// grows, but they are as large as any offset of the loop.
std::vector<Candidate> findLastRows(const Dataflow &flow, Layout &layout, model::Recorder &ledger);

} // namespace warpcheck::ranges
