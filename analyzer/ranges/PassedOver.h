#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// Records each narrow value that can wrap on its way to a global address or to the bound of its index, and
/// that is none of `candidates`. The finders go by shape, so this is what their silence takes for granted.
void recordPassedOver(const Dataflow &flow, Layout &layout, llvm::ArrayRef<model::Launch> launches,
                      llvm::ArrayRef<Candidate> candidates, model::Recorder &ledger);

} // namespace warpcheck::ranges
