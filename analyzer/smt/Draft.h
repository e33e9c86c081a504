#pragma once

#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::smt {

/// A solution of some constraints that is narrowed to chosen values, one wish at a time.
class Draft {
public:
  using Wish = std::pair<Term, int64_t>;

  Draft(Terms &terms, Solver &solver, llvm::ArrayRef<Term> constraints)
      : terms(terms), solver(solver), constraints(constraints.vec()) {}

  /// Grants all of the wishes or none. False means that no way was found, and never that there is none.
  bool fix(llvm::ArrayRef<Wish> wishes);
  void fixToFirst(Term term, llvm::ArrayRef<int64_t> candidates);
  bool isSolved() { return fix({}); }
  int64_t valueOf(Term term) const { return Evaluator(assignment)(term); }

private:
  Terms &terms;
  Solver &solver;
  std::vector<Term> constraints;
  Assignment assignment;
};

} // namespace warpcheck::smt
