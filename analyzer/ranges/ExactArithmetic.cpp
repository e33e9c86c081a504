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

/// `n / d * d + n % d` becomes `n` again, whose range is known.
Term ExactArithmetic::add(Term a, Term b) {
  const Term sum = terms.add(a, b);
  const auto addends = smt::addendsOf(sum);
  for (const auto [rest, times] : addends) {
    if (rest->kind != smt::Kind::Mod || rest->operands[1].isConstant())
      continue;
    const Term whole = rest->operands[0];
    const Term divisor = rest->operands[1];
    const Term parts = terms.scale(terms.mul(terms.floorDiv(whole, divisor), divisor), times);
    if (llvm::all_of(smt::addendsOf(parts), [&](Term part) { return llvm::is_contained(addends, part); }))
      return add(terms.sub(sum, parts), terms.scale(terms.sub(whole, {rest, 0}), times));
  }
  return sum;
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
