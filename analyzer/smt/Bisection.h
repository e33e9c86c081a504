#pragma once

#include "analyzer/smt/Box.h"
#include "analyzer/smt/Solver.h"

namespace warpcheck::smt {

/// Splits the intervals of a box that is not empty, for about `revisions` of its steps. Sizes and counts
/// bound each other through products and quotients, which intervals follow once one factor is roughly known.
/// It changes `assignment` on Sat alone, to a solution with small values.
Answer bisect(const Program &program, Box &box, uint64_t revisions, Assignment &assignment);

} // namespace warpcheck::smt
