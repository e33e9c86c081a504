#pragma once

#include "analyzer/smt/Terms.h"

namespace warpcheck::ranges {

/// Whether both rest on one variable that is no argument.
bool shareVariable(smt::Term a, smt::Term b);

/// What `constraints` say of `index * factor` for a positive factor, in a form that survives linearized().
std::vector<smt::Term> lemmasFor(smt::Terms &terms, llvm::ArrayRef<smt::Term> constraints, smt::Term index,
                                 smt::Term factor);

/// The constraints with every product taken for a variable of its own. If they have no solution, neither have
/// the real ones, and the solver shows that quickly.
std::vector<smt::Term> linearized(smt::Terms &terms, llvm::ArrayRef<smt::Term> constraints);

} // namespace warpcheck::ranges
