#pragma once

#include "checkers/sync/Barriers.h"

namespace warpcheck::checkers::sync {

/// Breaks a clean kernel at one place after another: drops a block barrier, a wait, a commit or a proxy
/// fence, or changes a count of arrivals or of bytes. One line for each says whether that was reported.
std::string mutate(const Explore &explore, const model::Kernel &kernel, const simt::Hazards &clean);

} // namespace warpcheck::checkers::sync
