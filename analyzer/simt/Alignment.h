#pragma once

#include "analyzer/simt/Prover.h"
#include "analyzer/simt/Shadow.h"

namespace warpcheck::simt {

// Hardware faults on a misaligned access, so sizes that would cause one are not what a kernel is given.

/// That the touch lies at a multiple of its size.
Term isAligned(const Context &context, Touch touch);

/// That the trace's structs in `object` lie where their types' alignment puts them. One that is copied field
/// by field shows that in the access to its first field alone.
Term structsAreAligned(const Context &context, const Trace &trace, uint32_t object);

} // namespace warpcheck::simt
