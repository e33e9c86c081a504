#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::report {

/// The calls from the kernel down to `site`, and then `site`. Empty if it is not in a callee.
std::vector<Note> callChain(const model::Kernel &kernel, model::SiteId site);

} // namespace warpcheck::report
