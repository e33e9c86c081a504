#pragma once

#include "analyzer/frontend/ast/Reach.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::frontend {

/// The analysis proposes a barrier in front of an operation. This moves it in front of that operation's
/// statement, on a line of its own, or drops it if no such place in the source means the same.
void placeBarrierFixes(llvm::ArrayRef<const Summary *> functions, const model::Kernel &kernel,
                       report::Finding &finding);

} // namespace warpcheck::frontend
