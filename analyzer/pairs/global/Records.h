#pragma once

#include "analyzer/pairs/global/TwoThreads.h"

// A struct is loaded and stored whole where the code uses or changes only some of its fields.

namespace warpcheck::pairs {

/// Whether a store or a copy puts back what the thread has loaded from the same place.
bool writesBack(TwoThreads &threads, const model::Op &write);

/// The first and the last byte that are read again, of the `size` that a copy takes. Empty if none is.
smt::Range bytesUsedOf(TwoThreads &threads, const model::Op &copy, int64_t size);

} // namespace warpcheck::pairs
