#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/triton/Lowered.h"
#include "analyzer/triton/Modules.h"

namespace warpcheck::triton {

/// Adds the casts that widen an overflow in `lowered`: at the root of its index if nothing else then changes,
/// and otherwise at the products. `others` are the variants and kernels of the file that share its text.
void addFix(const Lowered &lowered, llvm::ArrayRef<const Lowered *> others, Modules &modules,
            report::Finding &finding);

} // namespace warpcheck::triton
