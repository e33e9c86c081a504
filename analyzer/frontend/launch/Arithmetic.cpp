// Operators on integers, pointers and ratios in the host interpreter.

#include "analyzer/frontend/launch/Interpreter.h"

#include "analyzer/frontend/ast/Places.h"
#include "analyzer/smt/Assignment.h"
#include "analyzer/smt/Variables.h"

namespace warpcheck::frontend::launch {

using namespace clang;

namespace {

constexpr double kLargestExactFloat = 0x1p24;
constexpr double kLargestExactDouble = 0x1p53;

/// The upper half of a 64-bit unsigned type is larger than anything else that a term can be.
Term saturate(Term value, std::optional<Scalar> type) {
  const bool huge = type && !type->isSigned && value.isConstant() && value.offset < 0;
  return huge ? Term::constant(smt::kMax) : value;
}

/// The expression and what each of its casts converts.
llvm::SmallVector<const Expr *> castChainOf(const Expr &expression) {
  llvm::SmallVector<const Expr *> chain{expression.IgnoreParens()};
  while (const auto *cast = dyn_cast<CastExpr>(chain.back()))
    chain.push_back(cast->getSubExpr()->IgnoreParens());
  return chain;
}

bool mayWrap(Term value, std::optional<Scalar> type) {
  return type && type->bits == 32 && !value.isConstant() &&
         value.range().hi > model::Launch::kBeyondSumsOfInts;
}

/// Whether `condition` holds while all is small, and fails once these sizes are large. They go by name, since
/// a call that is repeated can give a new symbol.
bool limitsAnyOf(Term condition, const std::set<const smt::Node *> &sizes) {
  const auto holdsWith = [&](int64_t size) {
    smt::Assignment values;
    for (const smt::Node *variable : smt::variablesOf(condition)) {
      const bool isSize =
          llvm::any_of(sizes, [&](const smt::Node *one) { return one->name == variable->name; });
      values.variables[variable] = isSize ? size : 1;
    }
    return smt::Evaluator(values)(condition) != 0;
  };
  return holdsWith(1) && !holdsWith(model::Launch::kBeyondSumsOfInts);
}

/// The field that `s.sizes[i]` or `s.items[i].size` names.
const FieldDecl *fieldOfTable(const Expr &target) {
  const Expr *place = target.IgnoreParenImpCasts();
  const auto *element = dyn_cast<ArraySubscriptExpr>(place);
  const auto *member = dyn_cast<MemberExpr>(element ? element->getBase()->IgnoreParenImpCasts() : place);
  const bool isInTable =
      member != nullptr && (element != nullptr || isa<ArraySubscriptExpr>(member->getBase()->IgnoreParens()));
  return isInTable ? dyn_cast<FieldDecl>(member->getMemberDecl()) : nullptr;
}

} // namespace

/// `site` is a product, or a conversion from 64 bits.
Term Interpreter::convertCount(const Expr &site, Term value) {
  if (mayWrap(value, scalarOf(site.getType())) && countsSeen.insert({&site, value}).second)
    if (auto sizes = smt::magnitudeSetOf(value); sizes.size() > 1)
      narrowCounts.push_back(
          {{value, placeOf(context.getSourceManager(), site.getExprLoc()), isa<CastExpr>(site)},
           std::move(sizes)});
  return convert(value, site.getType());
}

/// A loop that fills a table loses its entries, so it is the field that keeps the fact.
void Interpreter::noteCutIntoTable(const Expr &target, Term value) {
  const FieldDecl *field = fieldOfTable(target);
  if (field == nullptr || !mayWrap(value, scalarOf(target.getType())))
    return;
  const auto sizes = smt::magnitudeSetOf(value);
  const auto isChecked = [&](Term condition) { return limitsAnyOf(condition, sizes); };
  if (value.has(smt::kApproximate) ||
      llvm::any_of(sizes, [&](const smt::Node *size) { return ownSizes.contains(size); }))
    cutTables.try_emplace(field, Origin::Unknown);
  else if (llvm::none_of(state.path, isChecked))
    cutTables[field] = Origin::Input;
}

Term Interpreter::convert(Term value, QualType type) {
  const auto scalar = scalarOf(type);
  if (mayWrap(value, scalar)) {
    const Term fit = terms.le(value, Term::constant(smt::Range::ofUnsigned(scalar->isSigned ? 31 : 32).hi));
    if (!llvm::is_contained(state.sizesFit, fit))
      state.sizesFit.push_back(fit);
  }
  if (!scalar || scalar->isPointer || (!value.isConstant() && scalar->bits >= 32))
    return value;
  return scalar->isSigned ? terms.toSigned(value, scalar->bits) : terms.toUnsigned(value, scalar->bits);
}

Term Interpreter::compare(BinaryOperatorKind kind, Term a, Term b) {
  switch (kind) {
  case BO_LT: return terms.lt(a, b);
  case BO_GT: return terms.lt(b, a);
  case BO_LE: return terms.le(a, b);
  case BO_GE: return terms.le(b, a);
  case BO_EQ: return terms.eq(a, b);
  default: return terms.ne(a, b);
  }
}

/// What an unknown call returns is a size where it is used as one, but code that tests for -1 knows better.
Term Interpreter::orFailure(Term value, Term bound) {
  const auto failure = failures.find(value.base);
  if (failure == failures.end() || value.offset != 0 || !bound.isConstant() || bound.offset > 0)
    return value;
  if (failure->second.isConstant())
    failure->second = memory.fresh(kBool, Origin::Input, (llvm::StringRef(value.base->name) + " < 0").str());
  return terms.ite(failure->second, Term::constant(-1), value);
}

Term Interpreter::pointerArithmetic(const BinaryOperator &op, Term a, Term b) {
  const QualType left = op.getLHS()->getType();
  const QualType right = op.getRHS()->getType();
  if (op.isEqualityOp() && (a.is(0) || b.is(0)))
    return compare(op.getOpcode(), memory.nonNull(a), memory.nonNull(b));
  if (op.isComparisonOp())
    return a.base == b.base ? compare(op.getOpcode(), a, b) : unknown(op);
  const bool pointerFirst = left->isPointerType();
  const int64_t size = std::max<int64_t>(1, sizeOf((pointerFirst ? left : right)->getPointeeType()));
  if (pointerFirst && right->isPointerType()) {
    const Term bytes = terms.sub(a, b);
    return bytes.has(smt::kApproximate) ? unknown(op) : terms.div(bytes, Term::constant(size));
  }
  const bool subtracts = op.getOpcode() == BO_Sub || op.getOpcode() == BO_SubAssign;
  return terms.add(pointerFirst ? a : b, terms.scale(pointerFirst ? b : a, subtracts ? -size : size));
}

Term Interpreter::arithmetic(const BinaryOperator &op, Term a, Term b) {
  const auto left = scalarOf(op.getLHS()->getType());
  const auto right = scalarOf(op.getRHS()->getType());
  if (const auto order = op.isRelationalOp() && !left ? compareDoubles(op) : std::nullopt)
    return *order;
  if (!left || !right) {
    const auto result = scalarOf(op.getType());
    return result ? memory.fresh(*result, op.isComparisonOp() ? Origin::Input : Origin::Unknown, spell(op))
                  : Term{};
  }
  if (op.getOpcode() == BO_Cmp)
    return unknown(op);
  if (left->isPointer || right->isPointer)
    return pointerArithmetic(op, a, b);
  // Terms do not wrap, so `n == (int)n` would always hold.
  if (op.isEqualityOp() && a == b && !a.isConstant())
    for (const Expr *side : {op.getLHS(), op.getRHS()})
      for (const Expr *inner : castChainOf(*side))
        if (const auto cut = scalarOf(inner->getType()); cut && cut->bits == 32 && left->bits > 32)
          return compare(op.getOpcode(), terms.inRange(a, cut->range()), smt::kTrue);
  if (op.isComparisonOp() && !compare(op.getOpcode(), a, b).isConstant())
    return compare(op.getOpcode(), saturate(a, left), saturate(b, right));
  if (op.isComparisonOp())
    return compare(op.getOpcode(), orFailure(saturate(a, left), b), orFailure(saturate(b, right), a));
  const auto power = [&] { return terms.bitFunction(smt::Kind::Pow2, b, 64); };
  const auto result = [&]() -> Term {
    switch (op.isCompoundAssignmentOp() ? BinaryOperator::getOpForCompoundAssignment(op.getOpcode())
                                        : op.getOpcode()) {
    case BO_Add: return terms.add(a, b);
    case BO_Sub: return terms.sub(a, b);
    case BO_Mul: return terms.mul(a, b);
    case BO_Div: return terms.div(saturate(a, left), saturate(b, right));
    case BO_Rem: return terms.rem(saturate(a, left), saturate(b, right));
    case BO_Shl: return terms.mul(a, power());
    case BO_Shr: return terms.floorDiv(saturate(a, left), power());
    case BO_And: return terms.bitAnd(a, b);
    case BO_Or: return terms.bitOr(a, b);
    default: return terms.bitXor(a, b);
    }
  };
  if (op.getOpcode() != BO_Mul)
    return convert(result(), op.getType());
  const Term product = result();
  if (Scalar &widest = productTypes.try_emplace(product, *left).first->second; left->bits > widest.bits)
    widest = *left;
  return convertCount(op, product);
}

/// As in `(double)rows * cols > INT_MAX`, which is exact near the limit that it guards.
std::optional<Term> Interpreter::compareDoubles(const BinaryOperator &op) {
  if (!op.getLHS()->getType()->isSpecificBuiltinType(BuiltinType::Double))
    return std::nullopt;
  const auto a = fraction(op.getLHS());
  const auto b = a ? fraction(op.getRHS()) : std::nullopt;
  return b && a->second.is(1) && b->second.is(1) ? std::optional(compare(op.getOpcode(), a->first, b->first))
                                                 : std::nullopt;
}

/// Reads `ceil(n / 256.0f)` and its like as a numerator and a denominator, without rounding error.
std::optional<std::pair<Term, Term>> Interpreter::fraction(const Expr *expression) {
  const Term one = Term::constant(1);
  expression = expression->IgnoreParens();
  if (expression->HasSideEffects(context, false))
    return std::nullopt;
  if (expression->getType()->isIntegralOrEnumerationType() && expression->isPRValue())
    return std::pair(evaluate(expression), one);
  if (llvm::APFloat value(0.0); expression->EvaluateAsFloat(value, context)) {
    bool inexact = false;
    value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
    const bool isDouble = expression->getType()->isSpecificBuiltinType(BuiltinType::Double);
    if (!value.isInteger() ||
        std::abs(value.convertToDouble()) > (isDouble ? kLargestExactDouble : kLargestExactFloat))
      return std::nullopt;
    return std::pair(Term::constant(static_cast<int64_t>(value.convertToDouble())), one);
  }
  if (const auto *cast = dyn_cast<CastExpr>(expression))
    return fraction(cast->getSubExpr());
  if (const auto *op = dyn_cast<BinaryOperator>(expression); op && op->isMultiplicativeOp()) {
    const auto a = fraction(op->getLHS());
    auto b = a ? fraction(op->getRHS()) : std::nullopt;
    if (!a || !b)
      return std::nullopt;
    if (op->getOpcode() == BO_Div)
      std::swap(b->first, b->second);
    return std::pair(terms.mul(a->first, b->first), terms.mul(a->second, b->second));
  }
  const auto *call = dyn_cast<CallExpr>(expression);
  const FunctionDecl *callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee == nullptr || callee->getIdentifier() == nullptr || call->getNumArgs() != 1)
    return std::nullopt;
  const bool up = callee->getName() == "ceil" || callee->getName() == "ceilf";
  const bool down = callee->getName() == "floor" || callee->getName() == "floorf";
  const auto inner = up || down ? fraction(call->getArg(0)) : std::nullopt;
  if (!inner)
    return std::nullopt;
  const auto [numerator, denominator] = *inner;
  return std::pair(terms.floorDiv(up ? terms.add(numerator, denominator).plus(-1) : numerator, denominator),
                   one);
}

} // namespace warpcheck::frontend::launch
