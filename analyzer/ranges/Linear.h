#pragma once

#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::ranges {

/// Whether both rest on one variable that is no argument.
bool shareVariable(smt::Term a, smt::Term b);

/// Linear constraints that follow from `constraints`. If they have no solution, neither have the real ones,
/// and the solver shows that quickly.
///
/// Products are multiplied out, and each monomial becomes a variable of its own. For each monomial of
/// `value`, the upper bounds on its factors are multiplied by its other factors, and so on for the monomials
/// that this gives. So `row < rows` and a limit on `rows * cols` bound `row * cols`.
std::vector<smt::Term> linearized(smt::Terms &terms, llvm::ArrayRef<smt::Term> constraints, smt::Term value);

/// Truths that keep the factors of each product in `constraints` within it. An evaluation has 64 bits, so
/// without them three huge sizes can pass a check on their product. Empty if no product wraps under `sizes`.
std::vector<smt::Term> againstWrapping(smt::Terms &terms, llvm::ArrayRef<smt::Term> constraints,
                                       const smt::Assignment &sizes);

} // namespace warpcheck::ranges
