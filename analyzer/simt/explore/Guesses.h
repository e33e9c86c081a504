#pragma once

#include "analyzer/simt/judge/Hazards.h"

namespace warpcheck::simt {

/// Runs guessed block shapes, best first, and keeps the hazards that they agree on.
///
/// A guess under which the kernel overruns its arrays or only traps is not what its author had in mind, and
/// says nothing. Each other guess adds to the ledger, and a hazard that only some of them show is a gap: it
/// depends on a shape that nobody has given.
Hazards runGuesses(const model::Kernel &kernel, const model::Launch *launch, llvm::ArrayRef<Shape> shapes,
                   llvm::function_ref<Hazards(const Shape &)> run);

} // namespace warpcheck::simt
