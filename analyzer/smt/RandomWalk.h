#pragma once

#include "analyzer/smt/Program.h"

namespace warpcheck::smt {

/// Looks for small values that satisfy `program` by changing one variable at a time, and keeping each
/// change that breaks no more than it mends. It needs no inverse of any operation, so it gets through chains
/// of products and quotients. Changes `assignment` only on success, and adds its cost to `work`.
bool walkRandomly(const Program &program, Assignment &assignment, unsigned steps, uint64_t &work);

} // namespace warpcheck::smt
