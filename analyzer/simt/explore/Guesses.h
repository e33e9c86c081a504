#pragma once

#include "analyzer/simt/exec/Setup.h"
#include "analyzer/simt/explore/Candidates.h"
#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

/// Runs a kernel whose block no launch fixes. A shape fits if the kernel neither overruns nor traps under it.
///
/// A fault is a warning if it shows under the shape that the code pins or, with none pinned, under all that
/// fit. Any other fault is a note and a gap, since only the author knows whether that shape is ever used.
Hazards runGuesses(const model::Kernel &kernel, const model::Launch *launch, const Candidates &candidates,
                   const Budget &budget, llvm::function_ref<Hazards(const Shape &)> run);

} // namespace warpcheck::simt
