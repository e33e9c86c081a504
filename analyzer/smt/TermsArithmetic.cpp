// Sums, products and quotients. Sums are kept flat and sorted, so equal linear forms are equal terms.
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Terms.h"

#include <numeric>

namespace warpcheck::smt {

llvm::SmallVector<Term, 8> addendsOf(Term term) {
  if (term.isConstant())
    return {};
  if (term.base->kind == Kind::Sum)
    return llvm::SmallVector<Term, 8>(term.base->operands);
  return {Term{term.base, 1}};
}

Term Terms::sum(llvm::ArrayRef<Term> addends, int64_t offset) {
  if (addends.empty())
    return Term::constant(offset);
  if (addends.size() == 1 && addends[0].offset == 1)
    return {addends[0].base, offset};
  Range range{0, 0};
  for (const Term addend : addends)
    range = range + addend.base->range * Range{addend.offset, addend.offset};
  return intern(Kind::Sum, addends, 0, range).plus(offset);
}

/// a + b * factor
Term Terms::combine(Term a, Term b, int64_t factor) {
  const int64_t offset = wrappingAdd(a.offset, wrappingMul(b.offset, factor));
  if (b.isConstant() || factor == 0)
    return {a.base, offset};
  if (a.isConstant() && factor == 1)
    return {b.base, offset};
  if (lastSum.a != a.base || lastSum.b != b.base || lastSum.factor != factor) {
    const Addends left = addendsOf(a);
    Addends merged;
    const auto *next = left.begin();
    for (Term addend : addendsOf(b)) {
      addend.offset = wrappingMul(addend.offset, factor);
      for (; next != left.end() && next->base->id < addend.base->id; ++next)
        merged.push_back(*next);
      if (next != left.end() && next->base == addend.base)
        addend = addend.plus((next++)->offset);
      if (addend.offset != 0)
        merged.push_back(addend);
    }
    merged.append(next, left.end());
    lastSum = {a.base, b.base, factor, sum(merged, 0)};
  }
  return lastSum.result.plus(offset);
}

Term Terms::add(Term a, Term b) { return combine(a, b, 1); }
Term Terms::sub(Term a, Term b) { return combine(a, b, -1); }
Term Terms::scale(Term a, int64_t factor) { return combine({}, a, factor); }

Term Terms::mul(Term a, Term b) {
  if (a.isConstant())
    return scale(b, a.offset);
  if (b.isConstant())
    return scale(a, b.offset);
  const Addends left = addendsOf(a);
  const Addends right = addendsOf(b);
  // Multiplying out makes equal products equal terms, but over a difference it would lose the sign.
  const auto onlyAdds = [](Term term, const Addends &addends) {
    return term.offset >= 0 &&
           llvm::all_of(addends, [](Term addend) { return addend.offset > 0 && addend.base->range.lo >= 0; });
  };
  constexpr size_t kMostProducts = 4;
  if (left.size() * right.size() > kMostProducts || !onlyAdds(a, left) || !onlyAdds(b, right))
    return commutative(Kind::Mul, a, b, a.range() * b.range());
  Term product = combine(scale(b, a.offset), {a.base, 0}, b.offset);
  for (const Term x : left)
    for (const Term y : right)
      product =
          combine(product, commutative(Kind::Mul, {x.base, 0}, {y.base, 0}, x.base->range * y.base->range),
                  wrappingMul(x.offset, y.offset));
  return product;
}

/// (q, r) with a = q * divisor + r, where r keeps the addends that are no multiples.
std::pair<Term, Term> Terms::splitMultiples(Term a, int64_t divisor) {
  Addends quotient;
  Addends rest;
  for (const Term addend : addendsOf(a)) {
    if (addend.offset % divisor == 0)
      quotient.push_back({addend.base, addend.offset / divisor});
    else
      rest.push_back(addend);
  }
  return {sum(quotient, applyKind(Kind::Div, a.offset, divisor, 0)),
          sum(rest, applyKind(Kind::Mod, a.offset, divisor, 0))};
}

namespace {

int64_t commonFactor(Term term, int64_t divisor) {
  for (const Term addend : addendsOf(term))
    divisor = std::gcd(divisor, addend.offset % divisor);
  return divisor;
}

Range quotientRange(Range range, int64_t divisor) {
  return {saturate(divideDown(range.lo, divisor)), saturate(divideDown(range.hi, divisor))};
}

bool isByConstant(const Node &node, Kind kind) {
  return node.kind == kind && node.operands[1].isConstant() && node.operands[1].offset > 0;
}

} // namespace

Term Terms::divideByConstant(Term a, int64_t divisor) {
  if (const Range range = quotientRange(a.range(), divisor); range.lo == range.hi)
    return Term::constant(range.lo);
  const auto [quotient, rest] = splitMultiples(a, divisor);
  if (rest.isConstant())
    return quotient;
  if (const int64_t factor = commonFactor(rest, divisor); factor > 1)
    return add(quotient, divideByConstant(splitMultiples(rest, factor).first, divisor / factor));
  if (rest.offset == 0 && isByConstant(*rest.base, Kind::Div)) {
    const Wide total = Wide{divisor} * rest.base->operands[1].offset;
    if (total < kMax)
      return add(quotient, divideByConstant(rest.base->operands[0], static_cast<int64_t>(total)));
  }
  const Term result = add(
      quotient, intern(Kind::Div, {rest, Term::constant(divisor)}, 0, quotientRange(rest.range(), divisor)));
  // Splitting can lose the sign, on which every later signed or unsigned operation depends.
  if (a.range().lo >= 0 && result.range().lo < 0)
    return intern(Kind::Div, {a, Term::constant(divisor)}, 0, quotientRange(a.range(), divisor));
  return result;
}

Term Terms::modByConstant(Term a, int64_t divisor) {
  if (const Range range = quotientRange(a.range(), divisor); range.lo == range.hi)
    return a.plus(-wrappingMul(range.lo, divisor));
  const Term rest = splitMultiples(a, divisor).second;
  if (const Range range = quotientRange(rest.range(), divisor); range.lo == range.hi)
    return rest.plus(-wrappingMul(range.lo, divisor));
  if (const int64_t factor = commonFactor(rest, divisor); factor > 1) {
    const auto [reduced, low] = splitMultiples(rest, factor);
    return combine(low, modByConstant(reduced, divisor / factor), factor);
  }
  if (isByConstant(*rest.base, Kind::Mod) && rest.base->operands[1].offset % divisor == 0)
    return modByConstant(rest.base->operands[0].plus(rest.offset), divisor);
  return intern(Kind::Mod, {rest, Term::constant(divisor)}, 0, {0, divisor - 1});
}

Term Terms::floorDiv(Term a, Term b) {
  if (b.isConstant() && (a.isConstant() || b.is(0)))
    return Term::constant(applyKind(Kind::Div, a.offset, b.offset, 0));
  if (b.isConstant() && b.offset > 0)
    return divideByConstant(a, b.offset);
  const Range x = a.range();
  const Range y = b.range();
  if (a == b && y.lo > 0)
    return Term::constant(1);
  Range range = hull(hull(x, x * Range{-1, -1}), {0, 0});
  if (y.lo >= 0)
    range =
        x.lo >= 0 ? Range{y.lo == 0 ? 0 : x.lo / y.hi, x.hi / std::max<int64_t>(y.lo, 1)} : hull(x, {0, 0});
  return intern(Kind::Div, {a, b}, 0, range);
}

Term Terms::floorMod(Term a, Term b) {
  if (b.is(0))
    return a;
  if (a.isConstant() && b.isConstant())
    return Term::constant(applyKind(Kind::Mod, a.offset, b.offset, 0));
  if (b.isConstant() && b.offset > 0)
    return modByConstant(a, b.offset);
  if (a == b)
    return {};
  const Range x = a.range();
  const Range y = b.range();
  if (x.lo >= 0 && x.hi < y.lo)
    return a;
  Range range = hull(hull(x, y), {0, 0});
  if (y.lo > 0)
    range = {0, y.hi - 1};
  if (x.lo >= 0 && y.lo >= 0)
    range = meet(range, {0, x.hi});
  return intern(Kind::Mod, {a, b}, 0, range);
}

Term Terms::div(Term a, Term b) {
  if (a.isConstant() && b.isConstant())
    return Term::constant(b.is(0) || b.is(-1) ? wrappingMul(a.offset, b.offset) : a.offset / b.offset);
  if (a.range().lo >= 0 && b.range().lo >= 0)
    return floorDiv(a, b);
  // Rounding down is rounding towards zero where the signs agree.
  const Term negative = lt(b, {});
  const Term agree = ite(le({}, a), negate(negative), negative);
  return ite(agree, floorDiv(a, b), scale(floorDiv(scale(a, -1), b), -1));
}

Term Terms::rem(Term a, Term b) {
  if (b.range().lo < 0)
    b = max(b, scale(b, -1));
  if (a.range().lo >= 0)
    return floorMod(a, b);
  return ite(le({}, a), floorMod(a, b), scale(floorMod(scale(a, -1), b), -1));
}

Term Terms::min(Term a, Term b) {
  const Range x = a.range();
  const Range y = b.range();
  if (const Term ordered = le(a, b); ordered.isConstant())
    return ordered.isTrue() ? a : b;
  if (y.hi <= x.lo)
    return b;
  return commutative(Kind::Min, a, b, {std::min(x.lo, y.lo), std::min(x.hi, y.hi)});
}

Term Terms::max(Term a, Term b) {
  const Range x = a.range();
  const Range y = b.range();
  if (const Term ordered = le(a, b); ordered.isConstant())
    return ordered.isTrue() ? b : a;
  if (y.hi <= x.lo)
    return a;
  return commutative(Kind::Max, a, b, {std::max(x.lo, y.lo), std::max(x.hi, y.hi)});
}

Term Terms::toSigned(Term a, unsigned bits) {
  if (a.range().within(Range::ofSigned(bits)))
    return a;
  const int64_t half = int64_t{1} << (bits - 1);
  if (a.offset == 0 && a.base && isByConstant(*a.base, Kind::Mod) && a.base->operands[1].offset == 2 * half)
    return toSigned(a.base->operands[0], bits);
  return modByConstant(a.plus(half), 2 * half).plus(-half);
}

Term Terms::toUnsigned(Term a, unsigned bits) {
  constexpr unsigned kWidest = 62;
  return bits > kWidest ? a : modByConstant(a, int64_t{1} << bits);
}

} // namespace warpcheck::smt
