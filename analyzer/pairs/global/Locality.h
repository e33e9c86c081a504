#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/model/Launch.h"
#include "analyzer/model/Options.h"

namespace warpcheck::pairs {

/// Whether the launches show that two scalar accesses touch the same bytes only in threads of one block.
bool meetOnlyInOneBlock(const model::Kernel &kernel, llvm::ArrayRef<model::Launch> launches,
                        const Options &options, model::OpId a, model::OpId b);

} // namespace warpcheck::pairs
