#pragma once

#include "analyzer/pairs/shared/Sites.h"

namespace warpcheck::proof {

/// Keeps two accesses apart by going through the threads of the block. Swizzles and butterflies are hard for
/// the solver, and there are at most 1,024 threads.
class Census {
public:
  explicit Census(Team &team) : team(team) {}

  /// Whether the first thread's `a` and the second's `b` cannot overlap under `condition`. It goes by the
  /// conjuncts and addends that depend on the two threads alone; other addends count by their common factor.
  bool keepsApart(const Footprint &a, const Footprint &b, Term condition);

private:
  enum Side : uint8_t { kFirst = 1, kSecond = 2, kElse = 4 };
  using Placed = std::pair<int64_t, int64_t>; ///< an address and its thread

  unsigned sidesOf(Term term);
  void place(Side side, int64_t thread);
  llvm::ArrayRef<int64_t> valuesOf(const smt::Node &node, Side side);
  std::vector<Placed> addressesOf(Term distance, llvm::ArrayRef<Term> conjuncts, Side side);

  Team &team;
  smt::Assignment threads;
  llvm::DenseMap<const smt::Node *, unsigned> sides;
  llvm::DenseMap<const smt::Node *, std::vector<int64_t>> values; ///< by thread
};

} // namespace warpcheck::proof
