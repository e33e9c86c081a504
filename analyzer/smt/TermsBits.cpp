// Bitwise operations, turned into arithmetic wherever the operands allow it.
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Terms.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace warpcheck::smt {
namespace {

constexpr int kWidest = 62;

/// How many low bits are zero in every value of the term's base.
int alignmentOfBase(Term term) {
  uint64_t bits = 0;
  for (const Term addend : addendsOf(term))
    bits |= addend.offset;
  return std::countr_zero(bits);
}

int alignmentOf(Term term) {
  return std::min(alignmentOfBase(term), std::countr_zero(static_cast<uint64_t>(term.offset)));
}

int lengthOf(Term term) {
  const Range range = term.range();
  return range.lo < 0 ? 64 : static_cast<int>(std::bit_width(static_cast<uint64_t>(range.hi)));
}

bool haveNoCommonBit(Term a, Term b) {
  return alignmentOf(a) >= lengthOf(b) || alignmentOf(b) >= lengthOf(a);
}

/// Holds the result of any bitwise operation on the two.
Range bitwiseRange(Term a, Term b) {
  const Range both = hull(a.range(), b.range());
  const auto magnitude = static_cast<uint64_t>(std::max(both.hi, ~both.lo));
  const auto bits = static_cast<unsigned>(std::bit_width(magnitude));
  return both.lo >= 0 ? Range::ofUnsigned(bits) : Range::ofSigned(bits + 1);
}

} // namespace

Term Terms::maskByConstant(Term a, int64_t mask) {
  const auto bits = static_cast<uint64_t>(mask);
  if (mask == 0)
    return {};
  if (alignmentOfBase(a) >= lengthOf(Term::constant(mask)))
    return Term::constant(a.offset & mask);
  const int low = std::countr_zero(bits);
  const int run = std::popcount(bits);
  if (llvm::isShiftedMask_64(bits) && low <= kWidest && (mask < 0 || run <= kWidest)) {
    const Term shifted = divideByConstant(a, int64_t{1} << low);
    return scale(mask < 0 ? shifted : modByConstant(shifted, int64_t{1} << run), int64_t{1} << low);
  }
  Range range = bitwiseRange(a, Term::constant(mask));
  if (mask > 0)
    range = meet(range, {0, mask});
  return commutative(Kind::BitAnd, a, Term::constant(mask), range);
}

Term Terms::bitAnd(Term a, Term b) {
  if (a.isConstant())
    std::swap(a, b);
  if (a.isConstant())
    return Term::constant(a.offset & b.offset);
  if (a == b)
    return a;
  if (isTruthValue(a) && isTruthValue(b))
    return both(a, b);
  if (b.isConstant())
    return maskByConstant(a, b.offset);
  Range range = bitwiseRange(a, b);
  for (const Range operand : {a.range(), b.range()})
    if (operand.lo >= 0)
      range = meet(range, {0, operand.hi});
  return commutative(Kind::BitAnd, a, b, range);
}

Term Terms::bitOr(Term a, Term b) {
  // As when a bit field is replaced in a word whose other fields are not known.
  if (!a.isConstant() && a.base == b.base &&
      alignmentOfBase(a) >= lengthOf(Term::constant(a.offset | b.offset)))
    return {a.base, a.offset | b.offset};
  if (a.isConstant())
    std::swap(a, b);
  if (a.isConstant())
    return Term::constant(a.offset | b.offset);
  if (a == b || b.is(0))
    return a;
  if (b.is(-1))
    return b;
  if (isTruthValue(a) && isTruthValue(b))
    return either(a, b);
  if (b.isConstant() && alignmentOfBase(a) >= lengthOf(b))
    return {a.base, a.offset | b.offset};
  if (haveNoCommonBit(a, b))
    return add(a, b);
  return commutative(Kind::BitOr, a, b, bitwiseRange(a, b));
}

Term Terms::bitXor(Term a, Term b) {
  if (a.isConstant())
    std::swap(a, b);
  if (a.isConstant())
    return Term::constant(a.offset ^ b.offset);
  if (a == b)
    return {};
  if (b.is(-1))
    return scale(a, -1).plus(-1);
  if (b.is(1) && isTruthValue(a))
    return negate(a);
  if (b.isConstant() && alignmentOfBase(a) >= lengthOf(b))
    return {a.base, a.offset ^ b.offset};
  if (haveNoCommonBit(a, b))
    return add(a, b);
  return commutative(Kind::BitXor, a, b, bitwiseRange(a, b));
}

Term Terms::bitFunction(Kind kind, Term a, unsigned bits) {
  if (a.isConstant())
    return Term::constant(applyKind(kind, a.offset, 0, bits));
  const Range operand = a.range();
  Range range{0, bits};
  if (kind == Kind::Pow2)
    range =
        operand.within({0, kWidest}) ? Range{int64_t{1} << operand.lo, int64_t{1} << operand.hi} : Range{};
  else if (kind == Kind::BitReverse)
    range = bits > kWidest ? Range{} : Range::ofUnsigned(bits);
  return intern(kind, a, bits, range);
}

} // namespace warpcheck::smt
