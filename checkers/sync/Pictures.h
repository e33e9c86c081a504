#pragma once

#include "checkers/sync/Phrases.h"

namespace warpcheck::checkers::sync {

/// The two threads of a race, from the last block barrier that both have passed.
report::Picture pictureOf(const Phrases &phrases, const Bug &bug);

/// Where a thread waits, and where another is meanwhile.
report::Picture pictureOf(const Phrases &phrases, const simt::Divergence &divergence);

} // namespace warpcheck::checkers::sync
