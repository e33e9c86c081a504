#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/report/Finding.h"

namespace warpcheck::model {

/// The place of `site` itself, or of the kernel for kNone.
report::Location locationOf(const Kernel &kernel, SiteId site);

/// The innermost frame of `site` outside library files; the outermost one if all are inside.
SiteId userSite(const Kernel &kernel, SiteId site);

/// The calls from the kernel down to `site`, and then `site`. Empty if it is not in a callee.
std::vector<report::Note> callChain(const Kernel &kernel, SiteId site);

} // namespace warpcheck::model
