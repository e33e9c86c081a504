#include "analyzer/simt/exec/Machine.h"

#include "analyzer/model/Folding.h"
#include "analyzer/simt/exec/AddressMap.h"
#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {
namespace {

using model::AtomicOp;
using model::OpKind;
using smt::Kind;

// Opaque functions of the run itself; the model's own are offset from these.
enum Function : uint8_t { kApproximation, kStandIn, kArbitraryData, kModelFunction };

// Beyond these a term costs more to solve than it can tell, and recursion over it needs too much stack.
constexpr unsigned kDeepestTerm = 160;
constexpr size_t kWidestSum = 96;
constexpr unsigned kMostTestedChoices = 4;

Term constant(int64_t value) { return Term::constant(value); }

} // namespace

std::optional<Lanes> Machine::applyToAllLanes(const model::Op &op,
                                              llvm::ArrayRef<const Lanes *> operands) const {
  const Lanes &a = *operands[0];
  const auto fitting = [&](const Lanes &result) {
    return op.width > 1 && result.range().within(rangeOf(op.width)) ? std::optional(result) : std::nullopt;
  };
  const auto isScalar = [](const Lanes &value) { return value.isUniform() && value.isConstant(); };
  if (op.kind == OpKind::SExt || op.kind == OpKind::Trunc)
    return operandWidth(op) > 1 ? fitting(a) : std::nullopt;
  if (op.kind == OpKind::ZExt)
    return a.range().lo >= 0 ? std::optional(a) : std::nullopt;
  if (op.kind == OpKind::Select && isScalar(a))
    return *operands[a.isTrue() ? 1 : 2];
  if (operands.size() != 2 || (!isScalar(a) && !isScalar(*operands[1])))
    return std::nullopt;
  const bool scalarFirst = !isScalar(*operands[1]);
  const Lanes &varying = scalarFirst ? *operands[1] : a;
  const int64_t scalar = (scalarFirst ? a : *operands[1])[0].offset;
  switch (op.kind) {
  case OpKind::Add: return fitting(varying.plus(scalar));
  case OpKind::Mul:
    return varying.isConstant() && scalar != 0 ? fitting(varying.times(scalar)) : std::nullopt;
  case OpKind::PointerAdd:
    if (!scalarFirst)
      return varying.plus(smt::wrappingMul(scalar, op.immediate));
    return varying.isConstant() ? std::optional(varying.times(op.immediate).plus(scalar)) : std::nullopt;
  default: return std::nullopt;
  }
}

std::optional<Lanes> Machine::repeat(const model::Op &op, const Computation &last,
                                     llvm::ArrayRef<const Lanes *> operands) {
  if (llvm::all_of_zip(operands, last.operands,
                       [](const Lanes *now, const Lanes &then) { return now->identicalTo(then); }))
    return last.result;
  if (op.kind != OpKind::Add && op.kind != OpKind::Sub && op.kind != OpKind::PointerAdd)
    return std::nullopt;
  const std::optional<int64_t> first = operands[0]->distanceFrom(last.operands[0]);
  const std::optional<int64_t> second = operands[1]->distanceFrom(last.operands[1]);
  const int64_t factor = op.kind == OpKind::PointerAdd ? op.immediate : op.kind == OpKind::Add ? 1 : -1;
  const auto fits = [&](const Lanes &a, const Lanes &b) {
    return op.kind == OpKind::PointerAdd ||
           (op.width > 1 && (a.range() + b.range() * smt::Range{factor, factor}).within(rangeOf(op.width)));
  };
  if (!first || !second || !fits(*operands[0], *operands[1]) || !fits(last.operands[0], last.operands[1]))
    return std::nullopt;
  return last.result.plus(smt::wrappingAdd(*first, smt::wrappingMul(*second, factor)));
}

Lanes Machine::apply(model::OpId id, llvm::ArrayRef<const Lanes *> operands, LaneMask mask) {
  const model::Op &op = kernel.ops[id];
  llvm::SmallVector<Term, 4> values(operands.size());
  const auto inLane = [&](unsigned lane) {
    for (size_t i = 0; i < operands.size(); ++i)
      values[i] = (*operands[i])[lane];
    return apply(op, values);
  };
  if (llvm::all_of(operands, [](const Lanes *operand) { return operand->isUniform(); }))
    return Lanes(inLane(0));
  if (std::optional<Lanes> result = applyToAllLanes(op, operands))
    return *std::move(result);
  std::unique_ptr<Computation> &last = recent[id];
  if (!last)
    last = std::make_unique<Computation>();
  else if ((mask & ~last->mask) == 0)
    if (std::optional<Lanes> result = repeat(op, *last, operands))
      return *std::move(result);
  last->operands.clear();
  llvm::append_range(last->operands, llvm::make_pointee_range(operands));
  last->mask = mask;
  return last->result = Lanes::generate(mask, inLane);
}

Term Machine::apply(const model::Op &op, llvm::ArrayRef<Term> operands) {
  if (op.kind == OpKind::Opaque)
    return uninterpreted(op, operands);
  if (op.kind == OpKind::Float)
    return floating(op, operands);
  const Term a = operands[0];
  const Term b = operands.size() > 1 ? operands[1] : Term{};
  const Term c = operands.size() > 2 ? operands[2] : Term{};
  if (a.isConstant() && b.isConstant() && c.isConstant())
    if (const std::optional<int64_t> folded = foldInteger(op, operandWidth(op), a.offset, b.offset, c.offset))
      return constant(*folded);
  return bounded(op.kind == OpKind::Select ? terms.ite(a, b, c) : arithmetic(op, a, b));
}

Term Machine::arithmetic(const model::Op &op, Term a, Term b) {
  if (op.kind == OpKind::MapToRank) {
    const int64_t own = int64_t{AddressMap::rankOf(a.offset)} << AddressMap::kRankShift;
    return terms.add(a.plus(-own), terms.scale(b, int64_t{1} << AddressMap::kRankShift));
  }
  const std::optional<Term> result = compute(op, a, b);
  return result ? *result : uninterpreted(op, {a, b});
}

Term Machine::combine(AtomicOp how, Term old, Term value, Term expected, unsigned width) {
  switch (how) {
  case AtomicOp::Exchange: return value;
  case AtomicOp::Add: return wrap(terms.add(old, value), width, false);
  case AtomicOp::Sub: return wrap(terms.sub(old, value), width, false);
  case AtomicOp::And: return terms.bitAnd(old, value);
  case AtomicOp::Or: return terms.bitOr(old, value);
  case AtomicOp::Xor: return terms.bitXor(old, value);
  case AtomicOp::SMin: return terms.min(old, value);
  case AtomicOp::SMax: return terms.max(old, value);
  case AtomicOp::UMin: return unsignedMin(old, value, width);
  case AtomicOp::UMax: return unsignedMax(old, value, width);
  case AtomicOp::Increment: return terms.ite(unsignedLess(old, value, width), old.plus(1), {});
  case AtomicOp::Decrement:
    return terms.ite(terms.either(terms.eq(old, {}), unsignedLess(value, old, width)), value, old.plus(-1));
  case AtomicOp::CompareSwap: return terms.ite(terms.eq(old, expected), value, old);
  case AtomicOp::Other: break;
  }
  return data({old, value}, width);
}

Term Machine::floating(const model::Op &op, llvm::ArrayRef<Term> operands, unsigned choices) {
  const Term a = operands.front();
  const Term b = operands.back();
  if (a.isConstant() && b.isConstant())
    if (const std::optional<int64_t> folded = foldFloat(op, operandWidth(op), a.offset, b.offset))
      return constant(*folded);
  const auto how = op.as<model::FloatOp>();
  if (a == b && (how == model::FloatOp::Min || how == model::FloatOp::Max))
    return a;
  if (a == b && how == model::FloatOp::Less)
    return smt::kFalse;
  // Otherwise a test of a chosen value would be unrelated to the same test of the value that was chosen.
  if (op.width == 1 && b.isConstant() && !a.isConstant() && a.offset == 0 && a.base->kind == Kind::Ite &&
      choices < kMostTestedChoices) {
    const auto test = [&](size_t arm) { return floating(op, {a.base->operands[arm], b}, choices + 1); };
    const Term then = test(1);
    return terms.ite(a.base->operands[0], then, test(2));
  }
  return uninterpreted(op, operands);
}

Term Machine::uninterpreted(const model::Op &op, llvm::ArrayRef<Term> operands) {
  llvm::SmallVector<Term, 8> identity(operands);
  if (op.has(model::kCommutative) && identity.size() >= 2 && smt::precedes(identity[1], identity[0]))
    std::swap(identity[0], identity[1]);
  const bool ofData = llvm::any_of(operands, [](Term operand) { return operand.has(smt::kData); });
  identity.push_back(constant(op.immediate));
  identity.push_back(constant((static_cast<int64_t>(op.kind) << 8) | op.mode));
  // A function of free data is as good as free. One of indices and sizes is not.
  if (ofData || op.has(model::kFloat))
    return terms.opaque(kModelFunction, identity, rangeOf(op.width));
  return approximation(smt::kTrue, identity, rangeOf(op.width));
}

Term Machine::data(llvm::ArrayRef<Term> identity, unsigned width, unsigned traits) {
  return terms.opaque(kArbitraryData, identity, rangeOf(width), smt::kData | traits);
}

Term Machine::approximation(Term when, llvm::ArrayRef<Term> identity, smt::Range range) {
  llvm::SmallVector<Term, 8> operands{when};
  llvm::append_range(operands, identity);
  return terms.opaque(kApproximation, operands, range, smt::kApproximate);
}

Term Machine::exactness(llvm::ArrayRef<Term> roots) {
  llvm::SmallVector<Term, 8> conditions;
  smt::walk(roots, [&](const smt::Node &node) {
    if (node.kind == Kind::Opaque && (node.value == kApproximation || node.value == kStandIn))
      conditions.push_back(terms.negate(node.operands[0]));
    return (node.traits & smt::kApproximate) != 0 && node.kind != Kind::Opaque;
  });
  return terms.all(conditions);
}

Term Machine::bounded(Term value) {
  if (value.isConstant() || (value.base->depth <= kDeepestTerm &&
                             (value.base->kind != Kind::Sum || value.base->operands.size() <= kWidestSum)))
    return value;
  return terms.opaque(kStandIn, {smt::kTrue, Term{value.base, 0}}, value.base->range, smt::kApproximate)
      .plus(value.offset);
}

bool Machine::evaluateStandIns(llvm::ArrayRef<Term> roots, smt::Assignment &assignment) {
  std::vector<const smt::Node *> inexact;
  smt::walk(roots, [&](const smt::Node &node) {
    if (node.kind == Kind::Opaque && (node.value == kApproximation || node.value == kStandIn))
      inexact.push_back(&node);
    return (node.traits & smt::kApproximate) != 0;
  });
  // Operands are older, so each value is set before anything asks for it.
  std::ranges::sort(inexact, {}, &smt::Node::id);
  smt::Evaluator valueOf(assignment);
  bool exact = true;
  for (const smt::Node *node : inexact) {
    exact &= node->value != kApproximation || valueOf(node->operands[0]) == 0;
    if (node->value == kStandIn) {
      const int64_t value = valueOf(node->operands[1]);
      assignment.variables[node] = value;
    }
  }
  return exact;
}

} // namespace warpcheck::simt
