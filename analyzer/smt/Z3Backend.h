#pragma once

#include "analyzer/smt/Solver.h"

namespace warpcheck::smt {

/// Puts queries to Z3. The only code that sees its headers.
class Z3Backend {
public:
  enum class Encoding : uint8_t {
    Integers,   ///< quick on ranges and quotients; bitwise results are only bounded, so Sat needs confirming
    BitVectors, ///< exact
  };

  Z3Backend();
  ~Z3Backend();
  Z3Backend(const Z3Backend &) = delete;
  Z3Backend &operator=(const Z3Backend &) = delete;

  Answer solve(llvm::ArrayRef<Term> constraints, Encoding encoding, unsigned resourceLimit,
               Assignment &assignment);

private:
  struct Context;
  std::unique_ptr<Context> context;
};

} // namespace warpcheck::smt
