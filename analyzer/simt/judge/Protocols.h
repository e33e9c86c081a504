#pragma once

#include "analyzer/simt/exec/Trace.h"
#include "analyzer/simt/judge/Prover.h"

namespace warpcheck::simt {

/// Adds the violation to the hazards, if the path has a witness. `exit` is where a block leaves too early.
Ruling judgeViolation(const Context &context, Path &path, const Trace &trace, const Violation &violation,
                      int64_t address, model::SiteId exit = kNone);

/// Once all threads have exited: whether each block of a cluster outlasted the others' uses of its memory.
Ruling judgeLifetimes(const Context &context, Path &path, const Trace &trace);

} // namespace warpcheck::simt
