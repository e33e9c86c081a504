#pragma once

#include "analyzer/simt/exec/Lanes.h"
#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Terms.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <optional>
#include <vector>

namespace warpcheck::simt {

/// What one run has assumed so far, with an assignment that satisfies it. The run's state is symbolic, so the
/// assignment may be swapped for another solution at any time.
class Path {
public:
  Path(smt::Solver &solver, smt::Assignment start)
      : solver(solver), current(std::move(start)), evaluator(current) {}
  Path(const Path &) = delete;
  Path &operator=(const Path &) = delete;
  ~Path() = default;

  int64_t valueOf(Term term) { return evaluator(term); }
  /// Without the solver, so it may not know.
  std::optional<bool> truthOf(Term condition) const;
  /// Adds a condition that the assignment satisfies.
  void add(Term condition);
  /// Adds the way that the assignment sends a thread at a branch. `parts` says that others go the other way.
  void addChoice(smt::Terms &terms, Term test, bool parts);
  /// Adds a condition that the kernel itself demands.
  void addAsserted(Term condition);
  llvm::ArrayRef<Term> asserted() const { return demanded.getArrayRef(); }
  /// The largest value that the launch and the asserts leave to `variable`.
  int64_t statedLimit(const smt::Node &variable) const {
    return assertedLimits.lookup_or(&variable, variable.range.hi);
  }
  /// Moves to an assignment that satisfies `conditions` too, without adding them.
  smt::Answer steerTo(llvm::ArrayRef<Term> conditions, smt::Method method = smt::Method::Complete);
  /// Changes `assignment` into a solution of the path and `conditions`.
  smt::Answer solve(llvm::ArrayRef<Term> conditions, smt::Assignment &assignment,
                    smt::Method method = smt::Method::Complete) const;

  /// The same by a quick search. False means not found, and never impossible.
  [[nodiscard]] bool search(llvm::ArrayRef<Term> conditions, smt::Assignment &assignment) const {
    return solve(conditions, assignment, smt::Method::Quick) == smt::Answer::Sat;
  }

  const smt::Assignment &assignment() const { return current; }
  llvm::ArrayRef<Term> conditions() const { return added; }

  /// Conditions of the path that a witness may not satisfy by way of an approximation.
  std::vector<Term> doubtful;
  /// What keeps the accesses so far aligned, by the remainder that must be zero.
  llvm::MapVector<Term, Term> alignments;

  size_t facts = 0; ///< how many of the first conditions come from the launch

private:
  smt::Solver &solver;
  smt::Assignment current;
  smt::Evaluator evaluator;
  std::vector<Term> added;
  llvm::DenseSet<Term> members;
  llvm::SetVector<Term> demanded;
  llvm::DenseMap<const smt::Node *, int64_t> assertedLimits;
  llvm::DenseMap<const smt::Node *, smt::Range> bounds;
};

} // namespace warpcheck::simt
