#pragma once

#include "analyzer/smt/Assignment.h"

#include <memory>

namespace warpcheck::smt {

enum class Answer : uint8_t { Sat, Unsat, Unknown };

enum class Method : uint8_t {
  Complete,
  Quick, ///< never waits for a proof, so Unsat comes only of a plain contradiction
};

struct SolverStats {
  uint64_t queries = 0;
  uint64_t z3Queries = 0;
  uint64_t work = 0; ///< about a tenth of a microsecond each, and the same in every run
  double seconds = 0;
};

/// Decides conjunctions of truth values: by a local search first, which finds most solutions at once and
/// keeps them small, then by Z3 under a resource limit. Answers do not depend on speed or load. Every
/// solution is confirmed by evaluation.
class Solver {
public:
  /// `effort` scales Z3's resource limit for one query.
  explicit Solver(double effort = 1);
  ~Solver();
  Solver(const Solver &) = delete;
  Solver &operator=(const Solver &) = delete;

  /// Starts from `assignment` and, on Sat alone, changes it into a solution. Constraints that share no
  /// variable with one that `assignment` breaks cost almost nothing.
  Answer solve(llvm::ArrayRef<Term> constraints, Assignment &assignment, Method method = Method::Complete);

  /// For a solution that would only be nice to have. False means not found, and never impossible.
  [[nodiscard]] bool search(llvm::ArrayRef<Term> constraints, Assignment &assignment) {
    return solve(constraints, assignment, Method::Quick) == Answer::Sat;
  }

  const SolverStats &stats() const { return totals; }

private:
  struct Backend;
  SolverStats totals;
  std::unique_ptr<Backend> backend;
};

} // namespace warpcheck::smt
