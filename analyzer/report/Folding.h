#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warpcheck::report {

/// Turns findings with products into one for each kernel, headed by the gravest product that is not
/// suppressed. The others become its notes, and its fix covers them. The kernels that one macro defines count
/// as one.
///
/// `suppress` marks what comments and baselines cover, among findings that each stand for one product. A
/// product that it marks covers the later ones of its root too, since a comment or a baseline may have been
/// written for a report that showed a root's first product alone. What is suppressed stays, as one finding
/// for each root.
void fold(UnitResult &result, llvm::function_ref<void(UnitResult &)> suppress);

} // namespace warpcheck::report
