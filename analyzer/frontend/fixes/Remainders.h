#pragma once

#include "analyzer/frontend/fixes/ValueFlow.h"

namespace warpcheck::frontend {

/// Remainders whose divisor is chosen at run time and that are on their way to an address, as in a roll or a
/// ring.
class IndexRemainders {
public:
  explicit IndexRemainders(const ValueFlow &flow) : flow(flow) {}

  /// The one that `value` goes into through sums and unchanged variables, or null.
  const clang::BinaryOperator *reachedBy(Value value);

private:
  const clang::BinaryOperator *searchFrom(Holder start) const;
  const clang::BinaryOperator *endOf(const Use &use) const;

  const ValueFlow &flow;
  /// A variable has reads in all instantiations, and each of those asks.
  llvm::DenseMap<Holder, const clang::BinaryOperator *> byVariable;
};

} // namespace warpcheck::frontend
