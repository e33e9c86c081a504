#pragma once

#include "analyzer/model/Kernel.h"
#include "analyzer/smt/Terms.h"

namespace warpcheck::model {

/// What the integer operations compute, as terms; Folding.h has the same for constants. An analysis says only
/// how it holds numbers: whether they wrap, and what it takes for granted of them. A truth value is 0 or 1.
class Arithmetic {
public:
  using Term = smt::Term;

  Arithmetic(const Kernel &kernel, smt::Terms &terms) : kernel(kernel), terms(terms) {}
  virtual ~Arithmetic() = default;
  Arithmetic(const Arithmetic &) = delete;
  Arithmetic &operator=(const Arithmetic &) = delete;

  /// For an operation with one or two operands. Nothing if no term can say it.
  std::optional<Term> compute(const Op &op, Term a, Term b);
  Term unsignedMin(Term a, Term b, unsigned width);
  Term unsignedMax(Term a, Term b, unsigned width);

protected:
  /// The value that holds an exact result of this width.
  virtual Term wrap(Term exact, unsigned width, bool isSigned) = 0;
  virtual Term asSigned(Term value, unsigned width) = 0;
  virtual Term asUnsigned(Term value, unsigned width) = 0;
  virtual Term unsignedLess(Term a, Term b, unsigned width) = 0;
  /// Whether an unsigned division, shift or minimum may take the value as it is.
  virtual bool isNatural(Term value, unsigned width) = 0;
  /// Whether the divisor is taken to be positive from here on, and its dividend not to be negative.
  virtual bool assumeSize(Term divisor) = 0;
  virtual Term shiftDistance(Term count, unsigned width) = 0;
  virtual Term add(Term a, Term b) { return terms.add(a, b); }
  virtual Term subtract(Term a, Term b) { return terms.sub(a, b); }

  unsigned operandWidth(const Op &op) const { return kernel.ops[op.operands.front()].width; }

  const Kernel &kernel;
  smt::Terms &terms;

private:
  Term natural(Term value, unsigned width) {
    return isNatural(value, width) ? value : asUnsigned(value, width);
  }
  Term divide(const Op &op, Term a, Term b);
  Term shift(const Op &op, Term a, Term b);
  std::optional<Term> multiplyHigh(const Op &op, Term a, Term b);
};

} // namespace warpcheck::model
