#pragma once

#include "analyzer/model/Kernel.h"

namespace warpcheck::model {

/// The place of `site` itself, or of the kernel for kNone.
Location locationOf(const Kernel &kernel, SiteId site);

/// The innermost frame of `site` outside library files; the outermost one if all are inside.
SiteId userSite(const Kernel &kernel, SiteId site);

} // namespace warpcheck::model
