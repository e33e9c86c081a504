#include "analyzer/smt/Box.h"

#include "analyzer/smt/Integers.h"

#include <llvm/Support/MathExtras.h>

#include <bit>

namespace warpcheck::smt {
namespace {

/// Bounds that chase each other, as in `a < b && b < a`, move by one in each sweep.
constexpr unsigned kMostSlowSweeps = 6;
constexpr int64_t kWidestShift = 62;

Range point(int64_t value) { return {value, value}; }
bool isPoint(Range range) { return range.lo == range.hi && range.lo != kMin && range.hi != kMax; }
Range negated(Range range) {
  return {range.hi == kMax ? kMin : saturate(-Wide{range.hi}), saturate(-Wide{range.lo})};
}
int64_t lengthOf(int64_t natural) { return std::bit_width(static_cast<uint64_t>(natural)); }

int64_t widthInBits(Range range) { return lengthOf(wrappingSub(range.hi, range.lo)); }

/// The high bits that all numbers of a natural range have in common.
int64_t leadingBitsOf(Range range) {
  return range.hi == kMax ? 0 : range.lo & ~Range::ofUnsigned(lengthOf(range.lo ^ range.hi)).hi;
}

/// Holds a / b for all real a in `dividend` and b in `divisor`, which is positive.
Range quotientsOf(Range dividend, Range divisor, bool roundsLowEndUp) {
  const auto divide = [&](int64_t end, bool shrinks, bool up) -> int64_t {
    if (shrinks && divisor.hi == kMax)
      return up ? static_cast<int64_t>(end > 0) : -static_cast<int64_t>(end < 0);
    const int64_t by = shrinks ? divisor.hi : divisor.lo;
    return up ? llvm::divideCeilSigned(end, by) : llvm::divideFloorSigned(end, by);
  };
  return {dividend.lo == kMin ? kMin : divide(dividend.lo, dividend.lo > 0, roundsLowEndUp),
          dividend.hi == kMax ? kMax : divide(dividend.hi, dividend.hi < 0, false)};
}

/// Holds each integer that some number of `other` multiplies into `product`.
Range factorsOf(Range product, Range other) {
  if (other == point(1) || other == point(-1))
    return other.lo > 0 ? product : negated(product);
  if (other.contains(0))
    return {};
  return other.lo > 0 ? quotientsOf(product, other, true)
                      : quotientsOf(negated(product), negated(other), true);
}

} // namespace

Box::Box(const Program &program) : program(program), ranges{point(0)}, stale(program.size(), true) {
  for (uint32_t cell = 1; cell < program.size(); ++cell)
    ranges.push_back(program.nodeOf(cell).range);
  stale.reset(0);
  for (const Operand root : program.roots())
    require(root, true);
  propagate();
}

bool Box::restrict(uint32_t cell, Range range) {
  narrow({cell, 0}, range);
  propagate();
  return !isRefuted;
}

void Box::undoTo(size_t mark) {
  for (; trail.size() > mark; trail.pop_back())
    ranges[trail.back().first] = trail.back().second;
  isRefuted = false;
}

Range Box::rangeOf(Operand operand) const {
  return operand.offset == 0 ? ranges[operand.cell] : ranges[operand.cell] + point(operand.offset);
}

/// An interval that would become empty stays as it is, so that no rule ever reads an empty one.
void Box::narrow(Operand operand, Range range) {
  Range &own = ranges[operand.cell];
  const Range narrowed = meet(own, operand.offset == 0 ? range : range + negated(point(operand.offset)));
  isRefuted |= smt::isEmpty(narrowed);
  if (isRefuted || narrowed == own)
    return;
  hasLostABit |= widthInBits(narrowed) < widthInBits(own);
  trail.emplace_back(operand.cell, std::exchange(own, narrowed));
  stale.set(operand.cell);
  for (const uint32_t user : program.usersOf(operand.cell))
    stale.set(user);
}

void Box::exclude(Operand operand, int64_t value) {
  if (const Range range = rangeOf(operand); isPoint(point(value)) && range.lo == value)
    narrow(operand, {value + 1, kMax});
  else if (isPoint(point(value)) && range.hi == value)
    narrow(operand, {kMin, value - 1});
}

void Box::require(Operand operand, bool truth) {
  if (truth)
    exclude(operand, 0);
  else
    narrow(operand, point(0));
}

std::optional<bool> Box::truthOf(Operand operand) const {
  const Range range = rangeOf(operand);
  return range.contains(0) && range != point(0) ? std::nullopt : std::optional(range != point(0));
}

/// Down from the constraints to the variables, and up again.
void Box::propagate() {
  const auto visit = [&](int cell) {
    stale.reset(cell);
    revise(cell);
  };
  for (unsigned slow = 0; slow < kMostSlowSweeps && !isRefuted && stale.any(); slow += hasLostABit ? 0 : 1) {
    hasLostABit = false;
    for (int cell = stale.find_last(); cell >= 0 && !isRefuted; cell = stale.find_prev(cell))
      visit(cell);
    for (int cell = stale.find_first(); cell >= 0 && !isRefuted; cell = stale.find_next(cell))
      visit(cell);
  }
  stale.reset();
}

void Box::revise(uint32_t cell) {
  const Node &node = program.nodeOf(cell);
  const llvm::ArrayRef<Operand> operands = program.operandsOf(cell);
  const Operand result{cell, 0};
  revisions += 1 + (operands.size() / 2);
  switch (node.kind) {
  case Kind::Symbol:
  case Kind::Opaque:
  case Kind::Load: break;
  case Kind::Sum: reviseSum(result, operands); break;
  case Kind::Mul: reviseProduct(result, operands[0], operands[1]); break;
  case Kind::Div: reviseQuotient(result, operands[0], operands[1]); break;
  case Kind::Mod: reviseRemainder(result, operands[0], operands[1]); break;
  case Kind::Min: reviseExtreme(result, operands[0], operands[1], 1); break;
  case Kind::Max: reviseExtreme(result, operands[0], operands[1], -1); break;
  case Kind::Ite: reviseChoice(result, operands[0], operands[1], operands[2]); break;
  case Kind::AtMost:
  case Kind::Equals:
  case Kind::Not: reviseComparison(result, operands[0], node); break;
  case Kind::And: reviseConjunction(result, operands); break;
  default: reviseBits(result, operands.front(), operands.back(), node); break;
  }
}

void Box::reviseSum(Operand sum, llvm::ArrayRef<Operand> addends) {
  const auto shareOf = [&](Operand addend) {
    const Range range = ranges[addend.cell];
    return addend.offset == 1 ? range : addend.offset == -1 ? negated(range) : range * point(addend.offset);
  };
  llvm::SmallVector<Range, 8> before{point(0)};
  for (const Operand addend : addends)
    before.push_back(before.back() + shareOf(addend));
  narrow(sum, before.back());
  if (before.pop_back_val() == rangeOf(sum))
    return;
  Range left = rangeOf(sum);
  for (const Operand addend : llvm::reverse(addends)) {
    narrow({addend.cell, 0}, factorsOf(left + negated(before.pop_back_val()), point(addend.offset)));
    left = left + negated(shareOf(addend));
  }
}

void Box::reviseProduct(Operand product, Operand a, Operand b) {
  narrow(product, rangeOf(a) * rangeOf(b));
  for (const auto &[factor, other] : {std::pair(a, b), std::pair(b, a)}) {
    if (truthOf(product) == true)
      exclude(other, 0);
    narrow(factor, factorsOf(rangeOf(product), rangeOf(other)));
  }
}

void Box::reviseQuotient(Operand quotient, Operand a, Operand b) {
  if (truthOf(quotient) == true)
    exclude(b, 0);
  const Range divisor = rangeOf(b);
  if (divisor.hi < 0)
    narrow(quotient, quotientsOf(negated(rangeOf(a)), negated(divisor), false));
  if (divisor.lo == 0)
    narrow(quotient, divisor.hi == 0 ? point(0) : hull(rangeOf(a), point(0)));
  if (divisor.lo <= 0)
    return;
  narrow(quotient, quotientsOf(rangeOf(a), divisor, false));
  // q * b <= a < (q + 1) * b
  const Range result = rangeOf(quotient);
  narrow(a, {(result * divisor).lo, (((result + point(1)) * divisor) + point(-1)).hi});
  if (result.lo > 0)
    narrow(b, {1, factorsOf(rangeOf(a), result).hi});
  if (result.hi >= 0)
    narrow(b, {factorsOf(rangeOf(a) + point(1), {1, saturate(Wide{result.hi} + 1)}).lo, kMax});
}

void Box::reviseRemainder(Operand remainder, Operand a, Operand b) {
  const Range dividend = rangeOf(a);
  const Range divisor = rangeOf(b);
  if (isPoint(dividend) && isPoint(divisor))
    narrow(remainder, point(applyKind(Kind::Mod, dividend.lo, divisor.lo, 0)));
  if (divisor.lo <= 0)
    return;
  narrow(remainder, {0, (divisor + point(-1)).hi});
  const Range rest = rangeOf(remainder);
  narrow(b, {(rest + point(1)).lo, kMax});
  if (dividend.lo >= 0) {
    narrow(remainder, {dividend.hi < divisor.lo ? dividend.lo : 0, dividend.hi});
    narrow(a, {rest.lo, kMax});
  }
  if (!isPoint(divisor) || dividend.lo == kMin)
    return;
  const int64_t period = divisor.lo;
  const int64_t first = applyKind(Kind::Mod, dividend.lo, period, 0);
  if (dividend.hi != kMax && Wide{dividend.hi} - dividend.lo + first < period)
    narrow(remainder, {first, first + (dividend.hi - dividend.lo)});
  if (!rest.contains(first))
    narrow(a, {saturate(Wide{dividend.lo} - first + rest.lo + (first > rest.hi ? period : 0)), kMax});
}

/// A maximum is the minimum of the numbers times `sign`.
void Box::reviseExtreme(Operand extreme, Operand a, Operand b, int64_t sign) {
  const auto turned = [&](Range range) { return sign > 0 ? range : negated(range); };
  const Range x = turned(rangeOf(a));
  const Range y = turned(rangeOf(b));
  narrow(extreme, turned({std::min(x.lo, y.lo), std::min(x.hi, y.hi)}));
  const Range least = turned(rangeOf(extreme));
  narrow(a, turned({least.lo, y.lo > least.hi ? least.hi : kMax}));
  narrow(b, turned({least.lo, x.lo > least.hi ? least.hi : kMax}));
}

void Box::reviseChoice(Operand choice, Operand condition, Operand then, Operand otherwise) {
  for (const bool truth : {false, true})
    if (smt::isEmpty(meet(rangeOf(truth ? otherwise : then), rangeOf(choice))))
      require(condition, truth);
  if (const std::optional<bool> truth = truthOf(condition)) {
    const Operand chosen = *truth ? then : otherwise;
    narrow(choice, rangeOf(chosen));
    narrow(chosen, rangeOf(choice));
  } else {
    narrow(choice, hull(rangeOf(then), rangeOf(otherwise)));
  }
}

void Box::reviseComparison(Operand test, Operand form, const Node &node) {
  const Range wanted =
      node.kind == Kind::AtMost ? Range{kMin, node.value} : point(node.kind == Kind::Not ? 0 : node.value);
  if (wanted.hi == kMax || wanted.hi == kMin)
    return;
  if (const Range range = rangeOf(form); range.within(wanted) || smt::isEmpty(meet(range, wanted)))
    require(test, range.within(wanted));
  if (const std::optional<bool> truth = truthOf(test); truth == true)
    narrow(form, wanted);
  else if (truth && node.kind == Kind::AtMost)
    narrow(form, {node.value + 1, kMax});
  else if (truth)
    exclude(form, wanted.lo);
}

void Box::reviseConjunction(Operand all, llvm::ArrayRef<Operand> parts) {
  llvm::SmallVector<Operand, 8> open;
  for (const Operand part : parts) {
    const std::optional<bool> truth = truthOf(part);
    if (truth == false) {
      require(all, false);
      return;
    }
    if (!truth)
      open.push_back(part);
  }
  if (open.empty())
    require(all, true);
  if (const std::optional<bool> truth = truthOf(all); truth && (*truth || open.size() == 1))
    for (const Operand part : open)
      require(part, *truth);
}

/// `b` repeats `a` for an operation that has one operand.
void Box::reviseBits(Operand result, Operand a, Operand b, const Node &node) {
  const Range x = rangeOf(a);
  const Range y = rangeOf(b);
  if (isPoint(x) && isPoint(y))
    narrow(result, point(applyKind(node.kind, x.lo, y.lo, node.value)));
  if (x.lo < 0 || y.lo < 0)
    return;
  if (node.kind == Kind::BitOr)
    for (const Operand part : {a, b})
      narrow(part, {0, rangeOf(result).hi});
  const int64_t mostOfBoth = std::min(Range::ofUnsigned(lengthOf(std::max(x.hi, y.hi))).hi, (x + y).hi);
  if (node.kind == Kind::BitAnd)
    narrow(result, {0, std::min(x.hi, y.hi)});
  else if (node.kind == Kind::BitOr)
    narrow(result, {std::max({x.lo, y.lo, leadingBitsOf(x) | leadingBitsOf(y)}), mostOfBoth});
  else if (node.kind == Kind::BitXor)
    narrow(result, {0, mostOfBoth});
  else if (node.kind == Kind::Pow2 && x.hi <= kWidestShift)
    narrow(result, {int64_t{1} << x.lo, int64_t{1} << x.hi});
  else if (node.kind == Kind::Clz && x.hi != kMax && lengthOf(x.hi) <= node.value)
    narrow(result, {node.value - lengthOf(x.hi), node.value - lengthOf(x.lo)});
}

} // namespace warpcheck::smt
