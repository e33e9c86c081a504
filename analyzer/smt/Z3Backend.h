#pragma once

#include "analyzer/smt/Solver.h"

namespace warpcheck::smt {

enum class Z3Encoding : uint8_t {
  Integers,    ///< quick on ranges and quotients; products and bitwise results are only bounded, so Sat needs
               ///< confirming
  Polynomials, ///< the same with exact products; only for small queries, on which Z3 keeps to its limit
  BitVectors,  ///< exact
};

/// Puts queries to Z3. The only code that sees its headers.
/// Z3's search follows the numbers that earlier queries have freed, so each call has a context of its own.
/// `resources` gets Z3's count of its work.
Answer solveWithZ3(llvm::ArrayRef<Term> constraints, Z3Encoding encoding, unsigned resourceLimit,
                   Assignment &assignment, uint64_t &resources);

} // namespace warpcheck::smt
