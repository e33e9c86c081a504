#pragma once

#include "analyzer/smt/Solver.h"

namespace warpcheck::smt {

/// Puts queries to Z3. The only code that sees its headers.
class Z3Backend {
public:
  enum class Encoding : uint8_t {
    Integers, ///< quick on ranges and quotients; products and bitwise results are only bounded, so Sat needs
              ///< confirming
    Polynomials, ///< the same with exact products; only for small queries, on which Z3 keeps to its limit
    BitVectors,  ///< exact
  };

  Z3Backend();
  ~Z3Backend();
  Z3Backend(const Z3Backend &) = delete;
  Z3Backend &operator=(const Z3Backend &) = delete;

  Answer solve(llvm::ArrayRef<Term> constraints, Encoding encoding, unsigned resourceLimit,
               Assignment &assignment);
  /// Z3's resource count over all queries.
  uint64_t resourcesUsed() const { return resources; }

private:
  struct Context;
  std::unique_ptr<Context> context;
  uint64_t resources = 0;
};

} // namespace warpcheck::smt
