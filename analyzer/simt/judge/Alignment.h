#pragma once

#include "analyzer/simt/exec/Path.h"
#include "analyzer/simt/judge/Context.h"
#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

// Hardware faults on a misaligned access, so sizes that would cause one are not what a kernel is given.

/// That the touch lies at a multiple of its size.
Term isAligned(const Context &context, Touch touch);

/// Adds to the path what the trace's accesses demand of the arguments. A struct that is copied field by field
/// shows its alignment in the access to its first field alone.
void expectAlignment(const Context &context, const Trace &trace, Path &path);

/// That the accesses of the run so far are aligned.
Term runIsAligned(const Context &context, const Path &path);

} // namespace warpcheck::simt
