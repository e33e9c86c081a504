#pragma once

#include "analyzer/ranges/Candidates.h"

namespace warpcheck::ranges {

/// The 32-bit operations that must become 64-bit ones to repair `candidate`.
std::vector<OpId> operationsToWiden(const Dataflow &flow, const Candidate &candidate);

} // namespace warpcheck::ranges
