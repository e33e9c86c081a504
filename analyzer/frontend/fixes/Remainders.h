#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// The remainder that `value` goes into through sums and unchanged variables, if its divisor is chosen at run
/// time and it is on its way to an address, as in a roll or a ring. Otherwise null.
const clang::BinaryOperator *indexRemainderOf(const ValueFlow &flow, Value value);

} // namespace warpcheck::frontend
