#pragma once

#include <ctime>

namespace warpcheck::support {

/// The CPU seconds that this thread has used.
inline double cpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

} // namespace warpcheck::support
