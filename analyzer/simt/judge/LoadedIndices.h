// What a competent author is trusted to have ensured of indices that come from memory.
#pragma once

#include "analyzer/simt/judge/Context.h"
#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

/// That the label in `counts[threadIdx.x * labels + label]` stays within the thread's row; true for an
/// address of any other form.
Term staysInOwnRow(const Context &context, Touch touch);

/// Whether both are loaded indices into different parts of dynamic shared memory, so that one has to leave
/// its part for them to meet.
bool indexOtherParts(const Context &context, Touch a, Touch b);

/// Whether a read and a write meet only if two threads load the same index, where each updates its own
/// element and there are enough for all. A counter is no such element: to be hit again is its purpose.
bool mayBeAPermutation(const Context &context, const Trace &trace, Touch a, Touch b);

} // namespace warpcheck::simt
