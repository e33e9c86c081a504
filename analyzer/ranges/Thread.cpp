// The values of a symbolic thread.

#include "analyzer/ranges/Thread.h"

#include "analyzer/model/Operands.h"
#include "analyzer/ranges/Marks.h"
#include "analyzer/ranges/Products.h"

#include <llvm/Support/SaveAndRestore.h>

#include <cstring>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using model::Special;
using smt::Range;

namespace {

constexpr unsigned kMaxDepth = 400;
constexpr unsigned kWidestData = 48;
constexpr int64_t kMostDoublings = 30;

Term constant(int64_t value) { return Term::constant(value); }

Range nonNegative(unsigned width) {
  return Range::ofUnsigned(width >= 32 ? std::min(width - 1, kWidestData) : width);
}

} // namespace

Term Thread::value(OpId id) {
  if (const auto found = values.find(id); found != values.end())
    return found->second;
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const Term result = depth > kMaxDepth ? unknown(kernel.ops[id].width) : compute(id);
  return values[id] = result;
}

Term Thread::unknown(unsigned width) { return terms.symbol("", nonNegative(width), smt::kApproximate); }

/// A value that is not followed, but can be anything up to `limit`.
Term Thread::upTo(unsigned width, Term limit) {
  const Term value = unknown(width);
  exactWhen[value.base] = terms.le(value, limit);
  return value;
}

Term Thread::below(llvm::StringRef name, Term limit, unsigned traits) {
  const Term symbol = terms.symbol(name, {0, std::max<int64_t>(limit.range().hi - 1, 1)}, traits);
  facts.push_back(terms.lt(symbol, limit));
  return symbol;
}

Term Thread::flatThreadId() {
  return terms.add(threadIndex[0],
                   terms.mul(block[0], terms.add(threadIndex[1], terms.mul(block[1], threadIndex[2]))));
}

/// What is computed from data is other data, and from inputs another input. A comparison keeps its two sides.
Term Thread::computeUninterpreted(OpId id) {
  const Op &op = kernel.ops[id];
  unsigned traits = 0;
  for (const OpId operand : op.operands)
    if (const Term term = value(operand); !term.isConstant())
      traits |= term.base->traits;
  if ((traits & smt::kApproximate) != 0 || ((traits & smt::kData) == 0 && flow.has(id, kGrowing | kLane)))
    return unknown(op.width);
  if (op.kind != OpKind::Float || op.width != 1 || op.as<model::FloatOp>() == model::FloatOp::Unordered)
    return terms.symbol("", nonNegative(op.width), (traits & smt::kData) != 0 ? smt::kData : smt::kArgument);
  const bool isEquality = op.as<model::FloatOp>() == model::FloatOp::Equal;
  const auto side = [&](OpId operand) {
    // The bits of a constant are not ordered as its value is.
    return value(operand).isConstant() ? constant(1) : value(operand);
  };
  const Term left = side(op.left());
  return isEquality ? terms.eq(left, side(op.right())) : terms.lt(left, side(op.right()));
}

/// Where the very value differs from what would do for its magnitude.
std::optional<Term> Thread::computeOwnValue(OpId id) {
  const Op &op = kernel.ops[id];
  switch (op.kind) {
  case OpKind::Constant: return constant(op.immediate);
  case OpKind::Popcount:
  case OpKind::LeadingZeros: return computeArithmetic(op);
  case OpKind::Special:
    if (op.isSpecial(Special::Lane))
      return terms.floorMod(flatThreadId(), constant(model::kWarpSize));
    if (op.isSpecial(Special::Warp) || (op.isSpecial(Special::ClusterX) && !kernel.clusterShape))
      return unknown(op.width);
    return std::nullopt;
  case OpKind::Load:
    return op.isStrong() || flow.storeFeeding(id) != kNone ? unknown(op.width) : computeLoad(id);
  case OpKind::Float:
  case OpKind::Opaque: return computeUninterpreted(id);
  case OpKind::Argument: return std::nullopt;
  case OpKind::Atomic:
  case OpKind::Shuffle: return unknown(op.width);
  default:
    if (flow.isSearch(id) || (op.has(model::kFloat) && flow.isLoopVariable(id)) ||
        (op.kind == OpKind::Phi && llvm::any_of(op.operands, [&](OpId operand) {
           return kernel.ops[operand].kind == OpKind::Undefined;
         })))
      return unknown(op.width);
    return op.has(model::kFloat) ? computeUninterpreted(id) : computeGeometric(id);
  }
}

/// A loop variable that is doubled or halved in each iteration.
std::optional<Term> Thread::computeGeometric(OpId phi) {
  const Op &op = kernel.ops[phi];
  if (!flow.isLoopVariable(phi) || op.operands.size() != 2)
    return std::nullopt;
  const model::Block &header = kernel.blocks[op.block];
  const unsigned back = header.predecessors[0] >= op.block ? 0 : 1;
  const Op &update = kernel.ops[op.operands[back]];
  const bool doubles = update.kind == OpKind::Mul || update.kind == OpKind::Shl;
  const bool halves = update.kind == OpKind::SDiv || update.kind == OpKind::UDiv || update.is(model::kShifts);
  if ((!doubles && !halves) || update.left() != phi ||
      constantOf(kernel, update.right()) != (update.is(model::kShifts) ? 1 : 2))
    return std::nullopt;
  const Term iteration = counter(header.loop);
  facts.push_back(terms.le(iteration, constant(kMostDoublings)));
  const Term power = terms.bitFunction(smt::Kind::Pow2, terms.min(iteration, constant(kMostDoublings)), 0);
  const Term start = value(op.operands[1 - back]);
  // A quotient of powers would be beyond the solver.
  if (!doubles && start.offset == 0 && start.base != nullptr && start.base->kind == smt::Kind::Pow2) {
    const Term left = terms.sub(start.base->operands[0], iteration);
    return terms.ite(terms.lt(left, {}), {}, terms.bitFunction(smt::Kind::Pow2, terms.max(left, {}), 0));
  }
  return doubles ? terms.mul(start, power) : terms.floorDiv(start, power);
}

Term Thread::compute(OpId id) {
  const Op &op = kernel.ops[id];
  if (const std::optional<Term> own = fidelity == Fidelity::Value ? computeOwnValue(id) : std::nullopt)
    return *own;
  if (op.has(model::kFloat))
    return terms.symbol("", nonNegative(op.width), op.kind == OpKind::Argument ? smt::kArgument : smt::kData);
  switch (op.kind) {
  case OpKind::Constant: return constant(op.immediate);
  case OpKind::Argument: {
    const model::Parameter &parameter = kernel.parameters[op.immediate];
    return argument(op.immediate, 0, std::max(parameter.width, op.width), parameter.isUnsigned,
                    parameter.isPointer, parameter.name);
  }
  case OpKind::Special: return computeSpecial(op);
  case OpKind::ObjectAddress: return terms.opaque(op.immediate, {}, {1, int64_t{1} << kWidestData});
  case OpKind::Phi: return computePhi(id);
  case OpKind::Load:
  case OpKind::Atomic: return computeLoad(id);
  case OpKind::Shuffle: return value(op.value());
  case OpKind::Select: {
    const Term condition = conditionFor(id, 1);
    const Term then = value(op[model::Role::Then]);
    return terms.ite(condition, then, value(op[model::Role::Otherwise]));
  }
  case OpKind::Float: return computeFromFloat(id);
  case OpKind::Opaque:
    return op.operands.size() == 1 && kernel.ops[op.operands[0]].has(model::kFloat) ? computeFromFloat(id)
                                                                                    : unknown(op.width);
  case OpKind::BitReverse: return unknown(op.width);
  case OpKind::Popcount:
  case OpKind::LeadingZeros: return terms.symbol("", {0, kernel.ops[op.input()].width}, smt::kData);
  default:
    if (op.is(model::kCompares) && fidelity == Fidelity::Magnitude)
      return computeComparison(id);
    return op.is(model::kInteger) || op.kind == OpKind::PointerAdd ? computeArithmetic(op)
                                                                   : unknown(op.width);
  }
}

Term Thread::computeArithmetic(const Op &op) {
  const Term first = value(op.operands.front());
  const std::optional<Term> result = arithmetic.compute(op, first, value(op.operands.back()));
  return result ? *result : unknown(op.width);
}

/// Inputs and data count by their magnitudes, but one that the kernel tests for a negative or a huge value
/// can be that mark. Only such tests see it.
Term Thread::computeComparison(OpId id) {
  const Term usual = computeArithmetic(kernel.ops[id]);
  const OpId tested = usual.isConstant() ? markTestedBy(kernel, id, usual.isTrue()) : kNone;
  if (tested == kNone ||
      (kernel.ops[tested].is(model::kInteger) && kernel.ops[tested].kind != OpKind::Select))
    return usual;
  const Term number = value(tested);
  const Range free{0, std::min(nonNegative(kernel.ops[tested].width).hi, Range::ofUnsigned(31).hi)};
  if (!number.has(smt::kData | smt::kArgument | smt::kApproximate) || !free.within(number.range()))
    return usual;
  const Term isMark = terms.opaque(-1, number, {0, 1}, smt::kData);
  return usual.isTrue() ? terms.negate(isMark) : isMark;
}

/// A coordinate that is scaled or moved as a float can come back as large as the integers that went into it.
Term Thread::computeFromFloat(OpId id) {
  const Op &op = kernel.ops[id];
  if (op.width < 32 || !flow.has(id, kGrowing))
    return unknown(op.width);
  std::optional<Term> limit;
  model::walkOperands(kernel, id, [&](OpId operand) {
    const Op &from = kernel.ops[operand];
    const bool converts =
        from.kind == OpKind::Float && (from.as<model::FloatOp>() == model::FloatOp::FromSigned ||
                                       from.as<model::FloatOp>() == model::FloatOp::FromUnsigned);
    if (converts)
      limit = terms.max(limit.value_or(Term{}), value(from.operands.front()));
    return !converts && from.kind != OpKind::Load && !flow.isLoopVariable(operand);
  });
  return limit ? upTo(op.width, *limit) : terms.symbol("", nonNegative(op.width), smt::kData);
}

Term Thread::computeSpecial(const Op &op) {
  const unsigned axis = model::axisOf(op.as<Special>());
  const auto inClusters = [&](Term blocks) {
    return terms.floorDiv(blocks, constant((*kernel.clusterShape)[axis]));
  };
  switch (model::xOf(op.as<Special>())) {
  case Special::ThreadX: return threadIndex[axis];
  case Special::BlockDimX: return block[axis];
  case Special::BlockX: return blockIndex[axis];
  case Special::GridDimX: return grid[axis];
  case Special::ClusterX:
    return kernel.clusterShape ? inClusters(blockIndex[axis])
                               : below("cluster", grid[axis], smt::kBlockIndex);
  case Special::ClusterCountX: return kernel.clusterShape ? inClusters(grid[axis]) : unknown(op.width);
  case Special::Lane:
    return op.has(model::Role::Length) ? below("element", value(op[model::Role::Length]))
                                       : below("lane", constant(model::kWarpSize));
  case Special::Warp: return below("lane", constant(model::kMostResidentWarps));
  default: return unknown(op.width);
  }
}

Term Thread::computePhi(OpId id) {
  const Op &op = kernel.ops[id];
  const model::Block &join = kernel.blocks[op.block];
  if (const Induction *induction = flow.induction(id)) {
    Term step;
    for (const auto &[addend, coefficient] : induction->step)
      step = terms.add(step, terms.scale(value(addend), coefficient));
    const Term start = value(induction->start);
    return terms.add(start, terms.mul(step, counter(join.loop)));
  }
  if (flow.isSearch(id)) {
    Term limit;
    model::walkOperands(kernel, id, [&](OpId operand) {
      const Op &from = kernel.ops[operand];
      if (from.block == op.block && from.kind == OpKind::Phi)
        limit = terms.max(
            limit, value(from.operands[llvm::min_element(join.predecessors) - join.predecessors.begin()]));
      return from.block != kNone && kernel.loops[join.loop].contains(from.block) && from.width > 1;
    });
    return upTo(op.width, limit);
  }
  std::optional<Term> merged;
  for (unsigned operand = op.operands.size(); operand-- > 0;) {
    if (join.predecessors[operand] >= op.block || kernel.ops[op.operands[operand]].kind == OpKind::Undefined)
      continue;
    const Term incoming = value(op.operands[operand]);
    merged =
        merged && *merged != incoming ? terms.ite(conditionFor(id, operand), incoming, *merged) : incoming;
  }
  if (!merged)
    return unknown(op.width);
  if (!flow.isLoopVariable(id))
    return *merged;
  // Any other loop variable is followed through the first iteration alone.
  const Term first = terms.eq(counter(join.loop), constant(0));
  const Term later = unknown(op.width);
  exactWhen[later.base] = first;
  return terms.ite(first, *merged, later);
}

/// An entry of a table whose contents are known is no larger than the largest.
Term Thread::computeConstantLoad(OpId id) {
  const Op &op = kernel.ops[id];
  const llvm::ArrayRef<uint8_t> contents = kernel.objects[flow.constantRead(id)].contents;
  Range range = nonNegative(op.width);
  if (!contents.empty() && op.size != 0 && op.size <= sizeof(uint64_t)) {
    uint64_t largest = 1;
    for (size_t start = 0; start + op.size <= contents.size(); start += op.size) {
      uint64_t entry = 0;
      std::memcpy(&entry, &contents[start], op.size);
      largest = std::cmp_less_equal(entry, range.hi) ? std::max(largest, entry) : largest;
    }
    range.hi = static_cast<int64_t>(largest);
  }
  return terms.opaque(-op.width, value(op.address()), range,
                      flow.has(id, kGrowing) ? smt::kData : smt::kArgument);
}

Term Thread::computeLoad(OpId id) {
  const Op &op = kernel.ops[id];
  if (const OpId store = flow.storeFeeding(id); store != kNone) {
    const Term stored = value(kernel.ops[store].value());
    const Term loaded = terms.symbol("", stored.range(), smt::kData);
    std::vector<Term> conditions = exactness(stored);
    addGuards(kernel.ops[store].block, conditions);
    facts.push_back(terms.eq(loaded, stored));
    // Tied to the loaded value, so that they count only where it does.
    for (const Term condition : conditions)
      if (!condition.isConstant())
        facts.push_back(terms.either(condition, terms.eq(loaded, constant(0))));
    return loaded;
  }
  const Term address = value(op.address());
  const uint32_t object = op.kind == OpKind::Load ? flow.parameterRead(id) : kNone;
  for (const auto [number, parameter] : llvm::enumerate(kernel.parameters)) {
    if (object == kNone || parameter.object != object)
      continue;
    // The first entry of a table that the host cuts stands for any.
    if (narrowed && narrowed == model::tableSlotOf(kernel, id))
      return arguments.lookup(*narrowed);
    if (address.base == nullptr || address.base->kind != smt::Kind::Opaque)
      return terms.opaque(-op.width, address, nonNegative(op.width), smt::kArgument);
    const model::Parameter::Field *field = model::fieldAt(parameter, address.offset);
    const bool known = field != nullptr;
    return argument(number, address.offset, op.width, known && field->isUnsigned,
                    op.has(model::kPointer) || (known && field->isPointer),
                    known ? field->name : parameter.name);
  }
  if (flow.constantRead(id) != kNone)
    return computeConstantLoad(id);
  if (!flow.readsGlobal(id))
    return unknown(op.width);
  // A size or an index is not negative, but a thread's own element can be.
  const bool isElement = fidelity == Fidelity::Value && op.width == 32 && flow.has(op.address(), kLane);
  const Range range = isElement ? Range::ofSigned(op.width) : nonNegative(op.width);
  return op.kind == OpKind::Atomic ? terms.symbol("", range, smt::kData)
                                   : terms.opaque(-op.width, address, range, smt::kData);
}

} // namespace warpcheck::ranges
