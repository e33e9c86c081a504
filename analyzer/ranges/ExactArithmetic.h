#pragma once

#include "analyzer/model/Arithmetic.h"

namespace warpcheck::ranges {

/// Numbers of 32 bits or more never wrap, so a term is what its author meant it to be. Narrower ones are held
/// unsigned. Dividends and divisors are indices and sizes.
class ExactArithmetic final : public model::Arithmetic {
public:
  /// What it takes for granted is added to `facts`.
  ExactArithmetic(const model::Kernel &kernel, smt::Terms &terms, std::vector<Term> &facts)
      : Arithmetic(kernel, terms), facts(facts) {}

protected:
  Term wrap(Term exact, unsigned width, bool isSigned) override;
  Term asSigned(Term value, unsigned width) override;
  Term asUnsigned(Term value, unsigned width) override;
  Term unsignedLess(Term a, Term b, unsigned width) override;
  bool isNatural(Term value, unsigned width) override;
  bool assumeSize(Term divisor) override;
  Term shiftDistance(Term count, unsigned width) override;
  Term add(Term a, Term b) override;
  Term subtract(Term a, Term b) override;

private:
  std::vector<Term> &facts;
};

} // namespace warpcheck::ranges
