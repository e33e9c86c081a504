#pragma once

#include "analyzer/simt/exec/Lanes.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace warpcheck::simt {

/// Counts the run's events.
using Time = uint32_t;

/// A vector clock. A thread's slot holds the time up to which its accesses are known to have happened; a
/// barrier's slot holds how many of its phases are known to be over. Threads that have just synchronized
/// share one clock, so a thread's own slot in its clock means nothing.
class Clock {
public:
  Time operator[](size_t slot) const { return slot < times.size() ? times[slot] : 0; }

  void raise(size_t slot, Time time) {
    if (slot >= times.size())
      times.resize(slot + 1);
    times[slot] = std::max(times[slot], time);
  }

  void join(const Clock &other) {
    if (other.times.size() > times.size())
      times.resize(other.times.size());
    std::ranges::transform(other.times, times, times.begin(), [](Time a, Time b) { return std::max(a, b); });
  }

private:
  std::vector<Time> times;
};

using ClockRef = std::shared_ptr<const Clock>;
using WarpClocks = std::array<ClockRef, kWarpSize>;

/// Something that one thread did.
struct Moment {
  uint32_t op = ~0U;
  uint32_t thread = 0;
  Time time = 0;

  bool happened() const { return time != 0; }
  bool isVisibleTo(uint32_t observer, const Clock &clock) const {
    return observer == thread || clock[thread] >= time;
  }
};

} // namespace warpcheck::simt
