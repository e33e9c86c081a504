#pragma once

#include "analyzer/pairs/shared/Interval.h"

namespace warpcheck::proof {

/// Two accesses that may race.
struct Collision {
  Site earlier;
  Site later;
  Term condition;
  /// It needs two threads' loaded values to be equal, as those of a permutation never are.
  bool mayNeedEqualData = false;
};

/// One for each pair of operations that is not proved to stay apart or to be ordered. Accesses are taken to
/// stay within their objects.
std::vector<Collision> findCollisions(Team &team, Meetings &meetings, llvm::ArrayRef<Site> sites);

} // namespace warpcheck::proof
