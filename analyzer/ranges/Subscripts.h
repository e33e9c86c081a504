#pragma once

#include "analyzer/ranges/Thread.h"

namespace warpcheck::ranges {

/// That the subscripts into arrays of a fixed size, on the way to `block`, are in bounds. Only those of one
/// loaded number or block id are listed, which is how a kernel shows that this counts something small.
std::vector<Term> subscriptsFit(const Dataflow &flow, Thread &thread, BlockId block);

} // namespace warpcheck::ranges
