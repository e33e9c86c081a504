#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/triton/Casts.h"
#include "analyzer/triton/Modules.h"

namespace warpcheck::triton {

/// The edits and the description of a fix. A cast is always written the same way and only inserts text, so
/// that fixes can be united. `mayBePlain` tells the expressions that need `cast(x, type)`, for want of
/// `x.to`.
report::Fix writeCasts(const Casts &casts, Modules &modules, llvm::function_ref<bool(Node)> mayBePlain);

} // namespace warpcheck::triton
