#pragma once

#include "analyzer/smt/Outcomes.h"

namespace warpcheck::smt {

/// Constraints and the values to start from, seen apart from the factory that made them. Searches follow the
/// ids of nodes, so they get a copy that is numbered anew: its outcome then depends on the key alone.
class Query {
public:
  using Decide = llvm::function_ref<Answer(llvm::ArrayRef<Term> constraints, Assignment &assignment)>;

  Query(llvm::ArrayRef<Term> constraints, const Assignment &assignment);

  /// `settings` are all else that the outcome depends on.
  QueryKey keyWith(llvm::ArrayRef<int64_t> settings) const;
  /// Fills in the answer and the solution, and leaves the cost to the caller.
  Outcome solveCopy(Decide decide) const;
  void apply(const Outcome &outcome, Assignment &assignment) const;

private:
  struct Start {
    uint32_t position;
    int64_t value;
    bool isDefault; ///< drawn from the seed and the node's id, which the copy lacks
  };

  llvm::ArrayRef<Term> constraints;
  llvm::SmallVector<const Node *, 64> nodes; ///< operands first
  NodeMap<uint32_t> positions;
  llvm::SmallVector<Start, 16> starts;
  std::vector<std::array<int64_t, 3>> cells; ///< of the tables that are read, sorted
  uint64_t seed = 0;                         ///< for the other cells
};

} // namespace warpcheck::smt
