#pragma once

#include "analyzer/smt/Assignment.h"

namespace warpcheck::smt {

/// Looks for a solution near `assignment` by pushing the value that a broken constraint needs down to one
/// variable, for at most `rounds` rounds. Non-linear terms cost it no more than others. It changes
/// `assignment` whether or not it succeeds, and equal inputs give equal results.
/// Counts `rounds` down.
bool searchLocally(llvm::ArrayRef<Term> constraints, Assignment &assignment, unsigned &rounds, uint64_t seed);

} // namespace warpcheck::smt
