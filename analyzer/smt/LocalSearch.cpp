#include "analyzer/smt/LocalSearch.h"

#include "analyzer/smt/Integers.h"

#include <llvm/ADT/SmallVector.h>

namespace warpcheck::smt {
namespace {

/// The x for which x * factor + shift lies in `want`.
Range solveLinear(Range want, int64_t factor, int64_t shift) {
  Wide lo = widen(want.lo) - shift;
  Wide hi = widen(want.hi) - shift;
  if (factor < 0)
    std::swap(lo, hi);
  return {saturate(divideUp(lo, factor)), saturate(divideDown(hi, factor))};
}

class Search {
public:
  Search(Assignment &assignment, uint64_t seed) : assignment(assignment), value(assignment), state(seed) {}

  bool run(llvm::ArrayRef<Term> constraints, unsigned &rounds) {
    for (unsigned round = 0;; ++round, --rounds) {
      value.reset();
      llvm::SmallVector<Term, 16> broken;
      llvm::copy_if(constraints, std::back_inserter(broken), [&](Term term) { return value(term) == 0; });
      if (broken.empty() || rounds == 0)
        return broken.empty();
      // The first rounds take the nearest values, so that witnesses stay small.
      adventurous = round >= 4;
      allowance = kMovesPerRound;
      if (round % 2 == 1)
        broken = {broken[random(broken.size())]};
      for (const Term constraint : broken)
        push(constraint, {1, 1});
    }
  }

private:
  static constexpr unsigned kMovesPerRound = 20000;

  uint64_t random(uint64_t bound) { return mix(++state, 0) % bound; }

  int64_t pick(int64_t current, Range want) {
    const int64_t nearest = std::clamp(current, want.lo, want.hi);
    if (!adventurous || random(3) != 0)
      return nearest;
    const auto step = static_cast<int64_t>(random(uint64_t{1} << random(9)));
    return std::clamp(saturate(nearest > current ? Wide{nearest} + step : Wide{nearest} - step), want.lo,
                      want.hi);
  }

  bool eitherOf(llvm::function_ref<bool()> first, llvm::function_ref<bool()> second) {
    return random(2) == 0 ? first() || second() : second() || first();
  }

  bool push(Term term, Range want) {
    if (term.isConstant() || allowance == 0)
      return false;
    --allowance;
    const Node &node = *term.base;
    want = meet(solveLinear(want, 1, term.offset), node.range);
    return !isEmpty(want) && pushNode(node, want, value({&node, 0}));
  }

  bool pushNode(const Node &node, Range want, int64_t current) {
    const llvm::ArrayRef<Term> operands = node.operands;
    const bool truth = want.lo > 0;
    switch (node.kind) {
    case Kind::Symbol:
    case Kind::Opaque: assignment.variables[&node] = pick(current, want); return true;
    case Kind::Load:
      // Two cells that must differ may need different addresses.
      if (adventurous && random(8) == 0 && perturb(operands[0]))
        return true;
      assignment.cells[{node.value, value(operands[0])}] = pick(current, want);
      return true;
    case Kind::Sum: return pushSum(node, want, current);
    case Kind::Mul:
      return eitherOf([&] { return pushFactor(operands[0], operands[1], want); },
                      [&] { return pushFactor(operands[1], operands[0], want); });
    case Kind::Div: return pushQuotient(operands[0], operands[1], want, current);
    case Kind::Mod: return pushRemainder(operands[0], operands[1], pick(current, want), current);
    case Kind::Min:
    case Kind::Max: return pushExtreme(node, want, current);
    case Kind::Ite: return pushChoice(node, want);
    case Kind::AtMost:
      return push(operands[0], truth ? Range{kMin, node.value} : Range{node.value + 1, kMax});
    case Kind::Equals:
      if (truth)
        return push(operands[0], {node.value, node.value});
      return eitherOf([&] { return push(operands[0], {saturate(Wide{node.value} + 1), kMax}); },
                      [&] { return push(operands[0], {kMin, saturate(Wide{node.value} - 1)}); });
    case Kind::Not: return push(operands[0], truth ? Range{0, 0} : Range{1, 1});
    case Kind::And: return pushConjunction(operands, truth);
    default: return pushBits(node, pick(current, want));
    }
  }

  bool perturb(Term term) {
    const int64_t current = value(term);
    return eitherOf([&] { return push(term, {saturate(Wide{current} + 1), kMax}); },
                    [&] { return push(term, {kMin, saturate(Wide{current} - 1)}); });
  }

  bool pushSum(const Node &node, Range want, int64_t current) {
    const size_t count = node.operands.size();
    const size_t first = random(count);
    // Where no single addend can close the gap, one of them at least narrows it.
    for (const bool exact : {true, false})
      for (size_t i = 0; i < count; ++i) {
        const Term addend = node.operands[(first + i) % count];
        const Term atom{addend.base, 0};
        const int64_t now = value(atom);
        const bool up = (current < want.lo) == (addend.offset > 0);
        const Range step = up ? Range{saturate(Wide{now} + 1), kMax} : Range{kMin, saturate(Wide{now} - 1)};
        const int64_t rest = wrappingSub(current, wrappingMul(now, addend.offset));
        if (push(atom, exact ? solveLinear(want, addend.offset, rest) : step))
          return true;
      }
    return false;
  }

  bool pushFactor(Term factor, Term other, Range want) {
    const int64_t by = value(other);
    if (by == 0)
      return push(other, {1, kMax});
    return push(factor, solveLinear(want, by, 0)) || (by != 1 && random(2) == 0 && push(other, {1, 1}));
  }

  bool pushQuotient(Term dividend, Term divisor, Range want, int64_t current) {
    const int64_t by = value(divisor);
    if (by <= 0)
      return push(divisor, {1, kMax});
    const int64_t now = value(dividend);
    const auto viaDividend = [&] {
      return push(dividend, {want.lo == kMin ? kMin : saturate(Wide{want.lo} * by),
                             want.hi == kMax ? kMax : saturate(((Wide{want.hi} + 1) * by) - 1)});
    };
    const auto viaDivisor = [&] {
      if (now <= 0 || want.hi < 0)
        return false;
      return push(divisor,
                  current < want.lo ? Range{1, now / want.lo} : Range{(now / (want.hi + 1)) + 1, kMax});
    };
    return eitherOf(viaDividend, viaDivisor);
  }

  bool pushRemainder(Term dividend, Term divisor, int64_t target, int64_t current) {
    const int64_t by = value(divisor);
    if (by <= target)
      return push(divisor, {saturate(Wide{target} + 1), kMax});
    const Wide below = Wide{value(dividend)} - current + target - (target > current ? by : 0);
    const auto to = [&](Wide goal) { return push(dividend, {saturate(goal), saturate(goal)}); };
    if (adventurous && random(4) == 0 && perturb(divisor))
      return true;
    return eitherOf([&] { return to(below + by); }, [&] { return to(below); }) || perturb(dividend);
  }

  bool pushExtreme(const Node &node, Range want, int64_t current) {
    const Term a = node.operands[0];
    const Term b = node.operands[1];
    const bool oneSuffices = (node.kind == Kind::Min) == (current > want.hi);
    if (oneSuffices)
      return eitherOf([&] { return push(a, want); }, [&] { return push(b, want); });
    return push(value(a) == current && !a.isConstant() ? a : b, want);
  }

  bool pushChoice(const Node &node, Range want) {
    const bool taken = value(node.operands[0]) != 0;
    const Term other = node.operands[taken ? 2 : 1];
    const auto flip = [&] {
      return !isEmpty(meet(other.range(), want)) && push(node.operands[0], taken ? Range{0, 0} : Range{1, 1});
    };
    return eitherOf([&] { return push(node.operands[taken ? 1 : 2], want); }, flip);
  }

  bool pushConjunction(llvm::ArrayRef<Term> parts, bool truth) {
    if (!truth)
      return push(parts[random(parts.size())], {0, 0});
    bool moved = false;
    for (const Term part : parts)
      if (value(part) == 0)
        moved |= push(part, {1, 1});
    return moved;
  }

  bool pushBits(const Node &node, int64_t target) {
    const bool binary = node.operands.size() == 2;
    const size_t index = binary && (node.operands[0].isConstant() || random(2) == 0) ? 1 : 0;
    const Term operand = node.operands[index];
    const int64_t now = value(operand);
    const int64_t other = binary ? value(node.operands[1 - index]) : 0;
    const auto lowOnes = [](int64_t bits) { return bits >= 64 ? -1 : Range::ofUnsigned(bits).hi; };
    int64_t goal = 0;
    switch (node.kind) {
    case Kind::BitAnd: goal = (now & ~other) | target; break;
    case Kind::BitOr: goal = target; break;
    case Kind::BitXor: goal = target ^ other; break;
    case Kind::Pow2: goal = std::bit_width(static_cast<uint64_t>(target)) - 1; break;
    case Kind::Popcount: goal = lowOnes(target); break;
    case Kind::Clz: goal = lowOnes(node.value - target); break;
    default: goal = applyKind(Kind::BitReverse, target, 0, node.value); break;
    }
    return (goal != now && push(operand, {goal, goal})) || perturb(operand);
  }

  Assignment &assignment;
  Evaluator value;
  uint64_t state;
  bool adventurous = false;
  unsigned allowance = 0;
};

} // namespace

bool searchLocally(llvm::ArrayRef<Term> constraints, Assignment &assignment, unsigned &rounds,
                   uint64_t seed) {
  return Search(assignment, seed).run(constraints, rounds);
}

} // namespace warpcheck::smt
