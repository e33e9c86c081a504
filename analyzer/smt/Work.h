#pragma once

#include <cstddef>
#include <cstdint>

namespace warpcheck::smt {

/// Counts this thread's visits to nodes, whether it builds, evaluates or walks them. A single term can stand
/// for millions of nodes, so budgets that counted only requests would not bound the time.
inline thread_local uint64_t nodeWork = 0;

/// How much of it takes about a tenth of a microsecond.
inline constexpr uint64_t kNodeWorkPerStep = 12;

inline void countVisit(size_t operands) { nodeWork += 3 + operands; }

} // namespace warpcheck::smt
