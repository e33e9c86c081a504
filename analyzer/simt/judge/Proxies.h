#pragma once

#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

/// Whether `earlier` is over when `later` begins. The tensor core keeps the order in which its work was
/// issued.
bool isOrdered(const Trace &trace, Touch earlier, Touch later);

/// For two that are ordered: the fence that a wide one needs besides, if it is missing.
std::optional<Fault> missingFence(const Plan &plan, const Trace &trace, Budget &budget, Touch earlier,
                                  Touch later);

} // namespace warpcheck::simt
