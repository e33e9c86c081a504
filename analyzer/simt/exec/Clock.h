#pragma once

#include "analyzer/simt/exec/Lanes.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace warpcheck::simt {

/// Counts the run's events.
using Time = uint32_t;

/// What an edge between two threads does for the ordinary stores before it.
enum class Release : uint8_t {
  Passed,  ///< they have been made, but a reader need not see them: a relaxed arrival, or one of too small a
           ///< scope
  Carried, ///< the completion of a copy publishes only that copy, though hardware has not been seen to show
           ///< it
  Full,
};

/// A vector clock. A thread's slot holds the time up to which its accesses are known to have happened; a
/// barrier's slot holds how many of its phases are known to be over. Threads that have just synchronized
/// share one clock, so a thread's own slot in its clock means nothing.
class Clock {
public:
  /// Unless it `tellsReleases`, every edge is a full one. Clocks pass that on as they join.
  explicit Clock(bool tellsReleases = false) : tellsReleases(tellsReleases) {}

  Time operator[](size_t slot) const { return at(times, slot); }
  Release releaseOf(size_t thread, Time time) const {
    if (!tellsReleases || at(stores[1], thread) >= time)
      return Release::Full;
    return at(stores[0], thread) >= time ? Release::Carried : Release::Passed;
  }

  void raise(size_t slot, Time time) { raise(times, slot, time); }
  void raiseThread(size_t thread, Time time, Release how = Release::Full) {
    raise(times, thread, time);
    for (size_t plane = 0; tellsReleases && plane < static_cast<size_t>(how); ++plane)
      raise(stores[plane], thread, time);
  }
  void join(const Clock &other, Release how = Release::Full) {
    tellsReleases |= other.tellsReleases;
    join(times, other.times);
    for (size_t plane = 0; plane < static_cast<size_t>(how); ++plane)
      join(stores[plane], other.stores[plane]);
  }

private:
  using Times = std::vector<Time>;

  static Time at(const Times &from, size_t slot) { return slot < from.size() ? from[slot] : 0; }
  static void raise(Times &into, size_t slot, Time time) {
    if (slot >= into.size())
      into.resize(slot + 1);
    into[slot] = std::max(into[slot], time);
  }
  static void join(Times &into, const Times &from) {
    if (from.size() > into.size())
      into.resize(from.size());
    std::ranges::transform(from, into, into.begin(), [](Time a, Time b) { return std::max(a, b); });
  }

  Times times;
  std::array<Times, 2> stores; ///< the threads' slots again, along edges that are at least Carried, and Full
  bool tellsReleases;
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
