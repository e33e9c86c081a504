#pragma once

#include "analyzer/smt/Solver.h"

#include <llvm/Support/SaveAndRestore.h>

#include <array>
#include <vector>

namespace warpcheck::smt {

/// What came of a Query. It has the cost too, which is charged again on each reuse: budgets then end at the
/// same place whatever was asked before, and in whichever worker.
struct Outcome {
  Answer answer = Answer::Unknown;
  std::vector<std::pair<uint32_t, int64_t>> variables; ///< by their position in the query
  std::vector<std::array<int64_t, 3>> cells;           ///< table, address and value
  uint64_t work = 0;
  uint64_t nodeWork = 0;
  uint64_t z3Queries = 0;
  bool wasHopeless = false; ///< Z3 gave up on its many products
};

using QueryKey = std::pair<uint64_t, uint64_t>;

/// Instantiations, launches and trial repairs of a kernel mostly ask what has been asked already.
class Outcomes {
public:
  using Entries = std::vector<std::pair<QueryKey, Outcome>>;

  /// What this thread's solvers use, if anything. Their answers are the same without.
  static Outcomes *current() { return inUse; }
  [[nodiscard]] llvm::SaveAndRestore<Outcomes *> use() { return {inUse, this}; }

  const Outcome *find(QueryKey key) const;
  void add(QueryKey key, Outcome outcome);

  /// Those that were added, and that cost more than it does to hand them on.
  const Entries &learnt() const { return costly; }
  void inherit(Entries entries);

private:
  void keep(QueryKey key, Outcome outcome);

  static inline thread_local Outcomes *inUse = nullptr;
  llvm::DenseMap<QueryKey, Outcome> known;
  Entries costly;
};

} // namespace warpcheck::smt
