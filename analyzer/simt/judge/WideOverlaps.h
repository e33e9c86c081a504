#pragma once

#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

/// The part of findOverlaps() in which one of the two is a wide access. These cover thousands of words, so
/// they are compared by ranges.
void findWideOverlaps(const Plan &plan, const Trace &trace, Budget &budget,
                      llvm::ArrayRef<const Access *> accesses,
                      llvm::function_ref<std::optional<int64_t>(Touch)> addressOf,
                      llvm::function_ref<void(const Overlap &)> found);

} // namespace warpcheck::simt
