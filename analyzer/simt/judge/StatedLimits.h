#pragma once

#include "analyzer/simt/exec/Path.h"
#include "analyzer/simt/judge/Context.h"
#include "analyzer/simt/judge/Shadow.h"

namespace warpcheck::simt {

/// Tells an overrun that the code allows from one that a caller is expected to avoid.
///
/// A kernel may require `n <= 64`, or labels below 10, without saying so, and then its index can lie any
/// distance outside. Where a clamp, a modulus, a guard, an assert or a check on the host keeps the index near
/// its array, the author has stated the limit, and every value up to it counts.
class StatedLimits {
public:
  enum class Side : uint8_t { Below, Beyond };

  /// For the accesses of `op` to an object of `capacity` bytes.
  StatedLimits(const Context &context, const Path &path, OpId op, int64_t capacity);

  /// Whether what lets the thread get to the access may be an unspoken limit, such as `threadIdx.x < n`.
  bool guardMayExcuse(Touch touch) const;
  /// Whether the inputs in `offset`, which counts from the object's start, may have an unspoken limit.
  bool indexMayExcuse(Touch touch, Term offset, Side side) const;
  /// What a witness of an index below the array has to meet, so that it rests on no unusual input.
  Term inputsAreUsual(Term offset) const;

private:
  enum class Movement : uint8_t { None, Periodic, Growing }; ///< of the address, as loops go round

  Movement movementOf() const;
  bool isAsserted(const smt::Node &variable) const;
  /// Whether the launch and the asserts leave no room for all of `conditions`.
  bool isRuledOut(llvm::ArrayRef<Term> conditions) const;
  bool isLimited(const smt::Node &variable, const Access &access) const;
  bool isOwnDatum(const smt::Node &variable, Touch touch) const;
  bool mayBeALimit(Term condition, Touch touch) const;
  bool hostComputesGrid() const;

  const Context &context;
  const Path &path;
  OpId op;
  int64_t capacity;
  Movement movement;
};

} // namespace warpcheck::simt
