#pragma once

#include "analyzer/model/Kernel.h"

#include <llvm/Support/Error.h>

namespace warpcheck::model {

/// Checks what Kernel.h and the table of operations promise of a normalized kernel. The analyses index by it
/// without looking, so the driver runs none on a model that fails.
llvm::Error verify(const Kernel &kernel);

} // namespace warpcheck::model
