#pragma once

#include "analyzer/pairs/shared/Sites.h"

namespace warpcheck::proof {

/// What holds of the results of atomic additions in two threads' addresses, unless the accesses are ordered.
///
/// Two additions to one counter give disjoint ranges if nothing lowers it in between. Up to the first race,
/// a plain store between them is ordered after one and before the other. If a thread passes no barrier from
/// its addition to its access, that orders the accesses too.
Term ticketsDiffer(Thread &one, Site ofOne, Thread &other, Site ofOther);

} // namespace warpcheck::proof
