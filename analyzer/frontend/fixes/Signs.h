#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// How an expression could be negative if it were computed with unbounded integers. An unsigned one then
/// wraps around in 32 bits, which a later sum undoes, but not one that is taken in 64 bits.
enum class Negative : uint8_t {
  Never,
  ByFactor, ///< only if a size or a stride is
  ByInput,  ///< it adds a signed argument, or something signed from memory
  ByDesign, ///< it subtracts or complements
};

/// An unsigned argument, and whatever unsigned is loaded, is taken for the number that it is.
Negative howNegative(const ValueFlow &flow, const clang::Expr &expression);

} // namespace warpcheck::frontend
