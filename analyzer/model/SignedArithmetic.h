#pragma once

#include "analyzer/model/Arithmetic.h"

namespace warpcheck::model {

/// Holds a value as its signed number, or as 0 and 1 at width 1. Arithmetic on sizes and indices is taken not
/// to overflow, which keeps it linear; stride-overflow checks that. Constants, narrow types and hashing wrap
/// exactly.
class SignedArithmetic : public Arithmetic {
public:
  using Arithmetic::Arithmetic;

  static smt::Range rangeOf(unsigned width) {
    return width == 1 ? smt::Range{0, 1} : smt::Range::ofSigned(width);
  }

  /// Whether some result was taken not to overflow.
  bool assumedNoWrap() const { return trustedArithmetic; }
  /// How often that was done for what may be no index or size at all: unsigned data, or a negative number
  /// that is read as unsigned. No proof may rest on such a result.
  unsigned guesses() const { return guessCount; }

protected:
  Term wrap(Term value, unsigned width, bool isSigned) override;
  Term asSigned(Term value, unsigned /*width*/) override { return value; }
  Term asUnsigned(Term value, unsigned width) override;
  Term unsignedLess(Term a, Term b, unsigned width) override;
  bool isNatural(Term value, unsigned /*width*/) override { return value.range().lo >= 0; }
  bool assumeSize(Term /*divisor*/) override { return false; }
  Term shiftDistance(Term count, unsigned width) override;

private:
  bool trustedArithmetic = false;
  unsigned guessCount = 0;
};

} // namespace warpcheck::model
