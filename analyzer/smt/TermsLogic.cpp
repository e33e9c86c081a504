// Comparisons and truth values. A comparison is kept as "linear form against constant", so that those of
// neighbouring threads share the form and subsume or contradict each other without a solver.
#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Literal.h"
#include "analyzer/smt/Terms.h"

#include <llvm/ADT/MapVector.h>

#include <numeric>

namespace warpcheck::smt {
namespace {

constexpr size_t kRecentConjunctions = 2048;

bool isKind(Term term, Kind kind) { return term.base && term.offset == 0 && term.base->kind == kind; }

/// The common factor of the coefficients, with the sign of the first.
int64_t leadingFactor(const Node &sum) {
  int64_t factor = 0;
  for (const Term addend : sum.operands) {
    if (addend.offset == kMin)
      return 1;
    factor = std::gcd(factor, addend.offset);
  }
  return sum.operands[0].offset < 0 ? -factor : factor;
}

llvm::SmallVector<Term, 8> dividedAddends(const Node &sum, int64_t factor) {
  llvm::SmallVector<Term, 8> addends(sum.operands);
  for (Term &addend : addends)
    addend.offset /= factor;
  return addends;
}

bool hasConstantArm(const Node &node) {
  return node.kind == Kind::Ite && (node.operands[1].isConstant() || node.operands[2].isConstant()) &&
         llvm::none_of(node.operands.drop_front(),
                       [](Term arm) { return arm.base && arm.base->kind == Kind::Ite; });
}

using Bounds = llvm::SmallMapVector<const Node *, Range, 8>;

/// Gathers what the conjuncts say of each form. Fails if they contradict each other.
bool dropImplied(llvm::SmallVectorImpl<Term> &parts, Bounds &bounds) {
  for (const Term part : parts)
    if (const Literal literal = Literal::of(part); !literal.excluded) {
      Range &known = bounds.try_emplace(literal.form, literal.form->range).first->second;
      known = meet(known, literal.range);
      if (isEmpty(known))
        return false;
    }
  // A literal stays only if it is one of those that set the bounds of its form.
  bool contradicted = false;
  llvm::erase_if(parts, [&](Term part) {
    const Literal literal = Literal::of(part);
    const auto *known = bounds.find(literal.form);
    if (known == bounds.end())
      return false;
    const Range range = known->second;
    contradicted |= literal.truthWithin(range) == false;
    if (literal.excluded)
      return literal.truthWithin(range) == true;
    return literal.range.lo != range.lo && literal.range.hi != range.hi;
  });
  return !contradicted;
}

} // namespace

llvm::SmallVector<Term, 8> conjunctsOf(Term condition) {
  if (condition.isTrue())
    return {};
  if (isKind(condition, Kind::And))
    return llvm::SmallVector<Term, 8>(condition.base->operands);
  return {condition};
}

Term Terms::atMost(Term a, int64_t bound) {
  const Range range = a.range();
  if (range.hi <= bound || range.lo > bound)
    return range.hi <= bound ? kTrue : kFalse;
  const Node &node = *a.base;
  const Wide exact = Wide{bound} - a.offset;
  if (exact >= kMax || exact < kMin)
    return exact > 0 ? kTrue : kFalse;
  const auto limit = static_cast<int64_t>(exact);
  if (const int64_t factor = node.kind == Kind::Sum ? leadingFactor(node) : 1; factor != 1) {
    const Term reduced = sum(dividedAddends(node, factor), 0);
    if (factor > 0)
      return atMost(reduced, saturate(divideDown(limit, factor)));
    return negate(atMost(reduced, saturate(divideUp(limit, factor) - 1)));
  }
  if (node.range == Range{0, 1})
    return negate({&node, 0});
  if (hasConstantArm(node))
    return ite(node.operands[0], atMost(node.operands[1], limit), atMost(node.operands[2], limit));
  if ((node.kind == Kind::Min || node.kind == Kind::Max) && node.operands[0].isConstant())
    return atMost(node.operands[1], limit); // the range has settled the constant's side
  if (node.kind == Kind::Div && node.operands[1].isConstant() && node.operands[1].offset > 0)
    return atMost(node.operands[0], saturate(((exact + 1) * node.operands[1].offset) - 1));
  return intern(Kind::AtMost, Term{&node, 0}, limit, {0, 1});
}

Term Terms::equals(Term a, int64_t value) {
  const Range range = a.range();
  if (!range.contains(value) || a.isConstant())
    return range.contains(value) ? kTrue : kFalse;
  const Node &node = *a.base;
  const int64_t target = wrappingSub(value, a.offset);
  if (const int64_t factor = node.kind == Kind::Sum ? leadingFactor(node) : 1; factor != 1 && target != kMin)
    return target % factor == 0 ? equals(sum(dividedAddends(node, factor), 0), target / factor) : kFalse;
  if (hasConstantArm(node))
    return ite(node.operands[0], equals(node.operands[1], target), equals(node.operands[2], target));
  if (value == range.lo && value != kMin)
    return atMost(a, value);
  if (value == range.hi && value != kMax)
    return negate(atMost(a, value - 1));
  return intern(Kind::Equals, Term{&node, 0}, target, {0, 1});
}

Term Terms::le(Term a, Term b) {
  if (b.isConstant())
    return atMost(a, b.offset);
  if (a.isConstant())
    return a.offset == kMin ? kTrue : negate(atMost(b, a.offset - 1));
  if (a.range().hi <= b.range().lo || a.range().lo > b.range().hi)
    return a.range().hi <= b.range().lo ? kTrue : kFalse;
  return atMost(sub(a, b), 0);
}

Term Terms::lt(Term a, Term b) { return negate(le(b, a)); }

Term Terms::eq(Term a, Term b) {
  if (a.isConstant())
    std::swap(a, b);
  return b.isConstant() ? equals(a, b.offset) : equals(sub(a, b), 0);
}

Term Terms::inRange(Term a, Range range) {
  return both(le(Term::constant(range.lo), a), atMost(a, range.hi));
}

Term Terms::negate(Term a) {
  if (a.isConstant())
    return a.isFalse() ? kTrue : kFalse;
  return isKind(a, Kind::Not) ? a.base->operands[0] : intern(Kind::Not, a, 0, {0, 1});
}

Term Terms::both(Term a, Term b) {
  if (a.isConstant())
    return a.isFalse() ? kFalse : b;
  if (b.isConstant())
    return b.isFalse() ? kFalse : a;
  if (a == b)
    return a;
  if (!isKind(a, Kind::And) && !isKind(b, Kind::And))
    return all({a, b});
  recentConjunctions.resize(kRecentConjunctions);
  const size_t slot = mix(a.base->id, b.base->id) % kRecentConjunctions;
  if (recentConjunctions[slot].a != a || recentConjunctions[slot].b != b)
    recentConjunctions[slot] = {a, b, all({a, b})};
  return recentConjunctions[slot].result;
}

Term Terms::all(llvm::ArrayRef<Term> conditions) {
  Addends parts;
  for (const Term condition : conditions) {
    if (condition.isFalse())
      return kFalse;
    llvm::append_range(parts, conjunctsOf(condition));
  }
  if (parts.size() <= 1)
    return parts.empty() ? kTrue : parts[0];

  Bounds bounds;
  if (!dropImplied(parts, bounds))
    return kFalse;
  llvm::sort(parts, precedes);
  parts.erase(llvm::unique(parts), parts.end());

  // g && !(g && c) is g && !c. All in one round, since there can be thousands.
  bool changed = false;
  for (Term &part : parts) {
    if (!isKind(part, Kind::Not) || !isKind(part.base->operands[0], Kind::And))
      continue;
    Addends inner = conjunctsOf(part.base->operands[0]);
    const size_t before = inner.size();
    bool holds = false;
    llvm::erase_if(inner, [&](Term conjunct) {
      const Literal literal = Literal::of(conjunct);
      const auto *known = bounds.find(literal.form);
      const std::optional<bool> truth =
          known == bounds.end() ? std::nullopt : literal.truthWithin(known->second);
      holds |= truth == false;
      return truth == true;
    });
    if (holds || inner.size() != before) {
      part = holds ? kTrue : negate(all(inner));
      changed = true;
    }
  }
  if (changed)
    return all(parts);
  return parts.size() == 1 ? parts[0] : intern(Kind::And, parts, 0, {0, 1});
}

/// (g && x) || (g && y) as g && (x || y), which undoes the split of a guard at a branch.
std::optional<Term> Terms::mergeAlternatives(Term a, Term b) {
  Addends left = conjunctsOf(a);
  Addends right = conjunctsOf(b);
  Addends common;
  std::ranges::set_intersection(left, right, std::back_inserter(common), precedes);
  if (common.empty())
    return std::nullopt;
  const auto isCommon = [&](Term part) { return std::ranges::binary_search(common, part, precedes); };
  llvm::erase_if(left, isCommon);
  llvm::erase_if(right, isCommon);
  common.push_back(either(all(left), all(right)));
  return all(common);
}

Term Terms::either(Term a, Term b) {
  if (a.isConstant())
    return a.isFalse() ? b : kTrue;
  if (b.isConstant())
    return b.isFalse() ? a : kTrue;
  if (const std::optional<Term> merged = mergeAlternatives(a, b))
    return *merged;
  return negate(both(negate(a), negate(b)));
}

Term Terms::any(llvm::ArrayRef<Term> conditions) {
  Addends negated;
  for (const Term condition : conditions)
    negated.push_back(negate(condition));
  return negate(all(negated));
}

Term Terms::ite(Term condition, Term then, Term otherwise) {
  if (condition.isConstant())
    return condition.isFalse() ? otherwise : then;
  if (isKind(condition, Kind::Not))
    return ite(condition.base->operands[0], otherwise, then);
  const auto arm = [&](Term value, size_t index) {
    const bool repeats = value.base && value.base->kind == Kind::Ite && value.base->operands[0] == condition;
    return repeats ? value.base->operands[index].plus(value.offset) : value;
  };
  then = arm(then, 1);
  otherwise = arm(otherwise, 2);
  if (then == otherwise)
    return then;
  if (isTruthValue(then) && isTruthValue(otherwise)) {
    if (then.isConstant())
      return then.isTrue() ? either(condition, otherwise) : both(negate(condition), otherwise);
    if (otherwise.isConstant())
      return otherwise.isTrue() ? either(negate(condition), then) : both(condition, then);
  }
  // As a minimum or a maximum the result has a tighter range.
  if (isKind(condition, Kind::AtMost) && then.base != otherwise.base &&
      (!then.has(kData) || !otherwise.has(kData))) {
    if (condition == le(then, otherwise) || condition == lt(then, otherwise))
      return min(then, otherwise);
    if (condition == le(otherwise, then) || condition == lt(otherwise, then))
      return max(then, otherwise);
  }
  return intern(Kind::Ite, {condition, then, otherwise}, 0, hull(then.range(), otherwise.range()));
}

} // namespace warpcheck::smt
