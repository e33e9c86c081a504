#pragma once

#include <cstdlib>

namespace warpcheck {

/// WARPCHECK_TRACE=1 prints each run of a block to standard error, and 2 each query that reaches Z3 as well.
inline int traceLevel() {
  static const char *const kSetting = std::getenv("WARPCHECK_TRACE");
  return kSetting ? kSetting[0] - '0' : 0;
}

} // namespace warpcheck
