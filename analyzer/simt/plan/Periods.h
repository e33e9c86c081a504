#pragma once

#include "analyzer/simt/plan/Plan.h"

namespace warpcheck::simt {

/// After how many iterations a loop that does not synchronize touches the same shared bytes again; 0 if it
/// may never. A polynomial in the counters repeats modulo `m` every `m` iterations, so the loop repeats if
/// its counters reach addresses and inner branches only under such a modulus, and it leaves nothing in memory
/// that the slice reads.
unsigned periodOf(const Plan &plan, uint32_t loop);

} // namespace warpcheck::simt
