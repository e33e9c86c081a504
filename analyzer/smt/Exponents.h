#pragma once

#include "analyzer/smt/Solver.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::smt {

/// Seeks a solution in which the variables of all exponents are 0, 1 or -1. Masks and shifts by a power of
/// two are beyond the solver until the power is a constant. False means not found, and never impossible.
[[nodiscard]] bool searchSmallExponents(Terms &terms, Solver &solver, llvm::ArrayRef<Term> constraints,
                                        Assignment &assignment);

} // namespace warpcheck::smt
