#pragma once

#include "analyzer/pairs/shared/Lead.h"
#include "analyzer/simt/judge/Context.h"

namespace warpcheck::simt {

/// Runs a block once, from a lead's inputs and as far into its loops as `context.excursion` says.
void pursue(const Context &context, const proof::Lead &lead, const smt::Assignment &inputs);

} // namespace warpcheck::simt
