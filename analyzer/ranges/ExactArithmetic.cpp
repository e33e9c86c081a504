#include "analyzer/ranges/ExactArithmetic.h"

namespace warpcheck::ranges {

using smt::Term;

Term ExactArithmetic::wrap(Term exact, unsigned width, bool /*isSigned*/) {
  return width >= 32 ? exact : terms.toUnsigned(exact, width);
}

Term ExactArithmetic::asSigned(Term value, unsigned width) {
  return width >= 32 ? value : terms.toSigned(value, width);
}

Term ExactArithmetic::asUnsigned(Term value, unsigned width) {
  if (width < 32 || value.isConstant())
    return width == 64 && value.offset < 0 ? Term::constant(smt::kMax) : terms.toUnsigned(value, width);
  if (value.range().lo >= 0)
    return value;
  return terms.ite(terms.lt(value, {}), value.plus(int64_t{1} << std::min(width, 62U)), value);
}

Term ExactArithmetic::unsignedLess(Term a, Term b, unsigned width) {
  const Term x = asUnsigned(a, width);
  return terms.lt(x, asUnsigned(b, width));
}

/// Indices are not negative; only a constant can be in the upper half of its type.
bool ExactArithmetic::isNatural(Term value, unsigned width) {
  return value.range().lo >= 0 || (!value.isConstant() && width >= 32);
}

bool ExactArithmetic::assumeSize(Term divisor) {
  if (!divisor.isConstant())
    facts.push_back(terms.le(Term::constant(1), divisor));
  return !divisor.isConstant();
}

Term ExactArithmetic::shiftDistance(Term count, unsigned width) {
  if (!count.isConstant())
    facts.push_back(terms.inRange(count, {0, std::min(width - 1, 62U)}));
  return count;
}

/// `n - n / d * d` becomes a remainder, whose range is known.
Term ExactArithmetic::subtract(Term a, Term b) {
  if (b.offset == 0 && b.base != nullptr && b.base->kind == smt::Kind::Mul)
    for (const Term divisor : b.base->operands)
      if (terms.mul(terms.floorDiv(a, divisor), divisor) == b)
        return terms.floorMod(a, divisor);
  return terms.sub(a, b);
}

} // namespace warpcheck::ranges
