#include "analyzer/model/Arithmetic.h"

namespace warpcheck::model {

using smt::Kind;
using smt::Term;

std::optional<Term> Arithmetic::compute(const Op &op, Term a, Term b) {
  if (op.is(kDivides))
    return divide(op, a, b);
  if (op.is(kShifts))
    return shift(op, a, b);
  const unsigned from = operandWidth(op);
  const auto wrapped = [&](Term exact) { return wrap(exact, op.width, op.has(kSigned)); };
  const auto withSigns = [&](Term (smt::Terms::*combine)(Term, Term)) {
    const Term x = from == 1 ? a : asSigned(a, from);
    return (terms.*combine)(x, from == 1 ? b : asSigned(b, from));
  };
  switch (op.kind) {
  case OpKind::Add: return wrapped(add(a, b));
  case OpKind::Sub: return wrapped(subtract(a, b));
  case OpKind::Mul: return wrapped(terms.mul(a, b));
  case OpKind::And: return withSigns(&smt::Terms::bitAnd);
  case OpKind::Or: return withSigns(&smt::Terms::bitOr);
  case OpKind::Xor: return withSigns(&smt::Terms::bitXor);
  case OpKind::SMin: return withSigns(&smt::Terms::min);
  case OpKind::SMax: return withSigns(&smt::Terms::max);
  case OpKind::UMin: return unsignedMin(a, b, from);
  case OpKind::UMax: return unsignedMax(a, b, from);
  case OpKind::MulHighUnsigned:
  case OpKind::MulHighSigned: return multiplyHigh(op, a, b);
  case OpKind::Popcount: return terms.bitFunction(Kind::Popcount, a, from);
  case OpKind::LeadingZeros: return terms.bitFunction(Kind::Clz, a, from);
  case OpKind::BitReverse: return wrapped(terms.bitFunction(Kind::BitReverse, a, from));
  case OpKind::Eq: return withSigns(&smt::Terms::eq);
  case OpKind::Ne: return withSigns(&smt::Terms::ne);
  case OpKind::SLt: return withSigns(&smt::Terms::lt);
  case OpKind::SLe: return withSigns(&smt::Terms::le);
  case OpKind::ULt: return unsignedLess(a, b, from);
  case OpKind::ULe: return terms.negate(unsignedLess(b, a, from));
  case OpKind::ZExt: return asUnsigned(a, from);
  case OpKind::SExt: return from == 1 ? terms.scale(a, -1) : asSigned(a, from);
  case OpKind::Trunc: return wrap(a, op.width, false);
  case OpKind::PointerAdd: return terms.add(a, terms.scale(b, op.immediate));
  default: return std::nullopt;
  }
}

Term Arithmetic::unsignedMin(Term a, Term b, unsigned width) {
  return isNatural(a, width) && isNatural(b, width) ? terms.min(a, b)
                                                    : terms.ite(unsignedLess(a, b, width), a, b);
}

Term Arithmetic::unsignedMax(Term a, Term b, unsigned width) {
  return isNatural(a, width) && isNatural(b, width) ? terms.max(a, b)
                                                    : terms.ite(unsignedLess(a, b, width), b, a);
}

Term Arithmetic::divide(const Op &op, Term a, Term b) {
  const bool isUnsigned = op.kind == OpKind::UDiv || op.kind == OpKind::URem;
  const bool wantsQuotient = op.kind == OpKind::UDiv || op.kind == OpKind::SDiv;
  const Term dividend = isUnsigned ? natural(a, op.width) : asSigned(a, op.width);
  const Term divisor = isUnsigned ? natural(b, op.width) : asSigned(b, op.width);
  if (!assumeSize(divisor) && !isUnsigned)
    return wantsQuotient ? terms.div(dividend, divisor) : terms.rem(dividend, divisor);
  return wrap(wantsQuotient ? terms.floorDiv(dividend, divisor) : terms.floorMod(dividend, divisor), op.width,
              op.has(kSigned));
}

Term Arithmetic::shift(const Op &op, Term a, Term b) {
  const unsigned width = op.width;
  const Term distance = shiftDistance(b, width);
  const Term power = terms.bitFunction(Kind::Pow2, distance, 0);
  if (op.kind == OpKind::Shl)
    return wrap(terms.mul(a, power), width, false);
  if (distance.is(63))
    return terms.scale(terms.lt(a, {}), op.kind == OpKind::AShr ? -1 : 1);
  if (op.kind == OpKind::AShr)
    return terms.floorDiv(asSigned(a, width), power);
  if (isNatural(a, width))
    return terms.floorDiv(a, power);
  if (distance.isConstant())
    return distance.is(0) ? a : terms.toUnsigned(terms.floorDiv(a, power), width - distance.offset);
  return wrap(terms.floorDiv(asUnsigned(a, width), power), width, false);
}

std::optional<Term> Arithmetic::multiplyHigh(const Op &op, Term a, Term b) {
  // The whole product has to fit a term's 64 bits.
  if (op.width > 32)
    return std::nullopt;
  const bool isSigned = op.kind == OpKind::MulHighSigned;
  const Term x = isSigned ? asSigned(a, op.width) : natural(a, op.width);
  const Term y = isSigned ? asSigned(b, op.width) : natural(b, op.width);
  return terms.floorDiv(terms.mul(x, y), Term::constant(int64_t{1} << op.width));
}

} // namespace warpcheck::model
