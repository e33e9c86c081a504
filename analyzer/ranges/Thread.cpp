// The values of a symbolic thread.

#include "analyzer/ranges/Thread.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;
using model::Special;
using smt::Range;

namespace {

constexpr unsigned kMaxDepth = 400;
constexpr unsigned kWidestData = 48;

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

Term Thread::below(llvm::StringRef name, Term limit, unsigned traits) {
  const Term symbol = terms.symbol(name, {0, std::max<int64_t>(limit.range().hi - 1, 1)}, traits);
  facts.push_back(terms.lt(symbol, limit));
  return symbol;
}

Term Thread::asUnsigned(OpId id) {
  const unsigned width = kernel.ops[id].width;
  const Term term = value(id);
  if (width < 32 || term.isConstant())
    return width == 64 && term.offset < 0 ? constant(smt::kMax) : terms.toUnsigned(term, width);
  if (term.range().lo >= 0)
    return term;
  return terms.ite(terms.lt(term, constant(0)), term.plus(int64_t{1} << std::min(width, 62U)), term);
}

Term Thread::compute(OpId id) {
  const Op &op = kernel.ops[id];
  if (op.has(model::kFloat))
    return terms.symbol("", nonNegative(op.width), smt::kData);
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
  case OpKind::Shuffle: return value(op.operands[1]);
  case OpKind::Select: {
    const Term condition = conditionFor(id, 1);
    const Term then = value(op.operands[1]);
    return terms.ite(condition, then, value(op.operands[2]));
  }
  case OpKind::ZExt: return asUnsigned(op.operands[0]);
  case OpKind::SExt: {
    const unsigned from = kernel.ops[op.operands[0]].width;
    return from >= 32 ? value(op.operands[0]) : terms.toSigned(value(op.operands[0]), from);
  }
  case OpKind::Trunc:
    return op.width >= 32 ? value(op.operands[0]) : terms.toUnsigned(value(op.operands[0]), op.width);
  case OpKind::Popcount:
  case OpKind::LeadingZeros: return terms.symbol("", {0, kernel.ops[op.operands[0]].width}, smt::kData);
  default:
    return op.operands.size() == 2 && op.kind < OpKind::InSpace ? computeArithmetic(id) : unknown(op.width);
  }
}

/// `n - n / d * d` becomes a remainder, whose range is known.
Term Thread::difference(Term a, Term b) {
  if (b.offset == 0 && b.base != nullptr && b.base->kind == smt::Kind::Mul)
    for (const Term divisor : b.base->operands)
      if (terms.mul(terms.floorDiv(a, divisor), divisor) == b)
        return terms.floorMod(a, divisor);
  return terms.sub(a, b);
}

Term Thread::computeArithmetic(OpId id) {
  const Op &op = kernel.ops[id];
  const Term a = value(op.operands[0]);
  const Term b = value(op.operands[1]);
  const auto power = [&] {
    if (!b.isConstant())
      facts.push_back(terms.inRange(b, {0, std::min(op.width - 1, 62)}));
    return terms.bitFunction(smt::Kind::Pow2, b, 64);
  };
  // Dividends are indices, which are not negative; only a constant can be in the upper half of its type.
  const auto natural = [&](unsigned operand) {
    const OpId given = op.operands[operand];
    return value(given).isConstant() || op.width < 32 ? asUnsigned(given) : value(given);
  };
  const auto divisor = [&](Term term) {
    if (!term.isConstant())
      facts.push_back(terms.le(constant(1), term));
    return term;
  };
  switch (op.kind) {
  case OpKind::Add: return terms.add(a, b);
  case OpKind::Sub: return difference(a, b);
  case OpKind::Mul: return terms.mul(a, b);
  case OpKind::PointerAdd: return terms.add(a, terms.scale(b, op.immediate));
  case OpKind::SDiv: return b.isConstant() ? terms.div(a, b) : terms.floorDiv(a, divisor(b));
  case OpKind::SRem: return b.isConstant() ? terms.rem(a, b) : terms.floorMod(a, divisor(b));
  case OpKind::UDiv: return terms.floorDiv(natural(0), divisor(natural(1)));
  case OpKind::URem: return terms.floorMod(natural(0), divisor(natural(1)));
  case OpKind::Shl: return terms.mul(a, power());
  case OpKind::LShr: return terms.floorDiv(natural(0), power());
  case OpKind::AShr: return terms.floorDiv(a, power());
  case OpKind::SMin: return terms.min(a, b);
  case OpKind::SMax: return terms.max(a, b);
  case OpKind::UMin: return terms.min(natural(0), natural(1));
  case OpKind::UMax: return terms.max(natural(0), natural(1));
  case OpKind::MulHighSigned:
  case OpKind::MulHighUnsigned:
    return op.width == 32 ? terms.floorDiv(terms.mul(natural(0), natural(1)), constant(int64_t{1} << 32))
                          : unknown(op.width);
  default: return computeLogic(id);
  }
}

Term Thread::computeLogic(OpId id) {
  const Op &op = kernel.ops[id];
  const unsigned width = kernel.ops[op.operands[0]].width;
  const bool isUnsigned = op.kind == OpKind::ULt || op.kind == OpKind::ULe || width == 1;
  const auto operand = [&](unsigned number) {
    const OpId given = op.operands[number];
    return isUnsigned ? asUnsigned(given) : width < 32 ? terms.toSigned(value(given), width) : value(given);
  };
  const Term a = operand(0);
  const Term b = operand(1);
  const auto truth = [&](Term bit) { return terms.ne(bit, smt::kFalse); };
  switch (op.kind) {
  case OpKind::And: return width == 1 ? terms.both(truth(a), truth(b)) : terms.bitAnd(a, b);
  case OpKind::Or: return width == 1 ? terms.either(truth(a), truth(b)) : terms.bitOr(a, b);
  case OpKind::Xor: return width == 1 ? terms.ne(a, b) : terms.bitXor(a, b);
  case OpKind::Eq: return terms.eq(a, b);
  case OpKind::Ne: return terms.ne(a, b);
  case OpKind::SLt:
  case OpKind::ULt: return terms.lt(a, b);
  case OpKind::SLe:
  case OpKind::ULe: return terms.le(a, b);
  default: return unknown(op.width);
  }
}

Term Thread::computeSpecial(const Op &op) {
  const auto special = op.as<Special>();
  const unsigned axis = op.mode % 3;
  if (special <= Special::ThreadZ)
    return threadIndex[axis];
  if (special <= Special::BlockDimZ)
    return block[axis];
  if (special <= Special::BlockZ)
    return blockIndex[axis];
  if (special <= Special::GridDimZ)
    return grid[axis];
  if (special <= Special::ClusterCountZ && kernel.clusterShape)
    return terms.floorDiv(special <= Special::ClusterZ ? blockIndex[axis] : grid[axis],
                          constant((*kernel.clusterShape)[axis]));
  if (special <= Special::ClusterZ)
    return below("cluster", grid[axis], smt::kBlockIndex);
  if (special == Special::Lane && !op.operands.empty())
    return below("element", value(op.operands[0]));
  return special == Special::Lane || special == Special::Warp ? below("lane", constant(32))
                                                              : unknown(op.width);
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

Term Thread::computeLoad(OpId id) {
  const Op &op = kernel.ops[id];
  if (const OpId store = flow.storeFeeding(id); store != kNone) {
    const Term stored = value(kernel.ops[store].operands[1]);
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
  const Term address = value(op.operands[0]);
  const uint32_t object = op.kind == OpKind::Load ? flow.parameterRead(id) : kNone;
  for (const auto [number, parameter] : llvm::enumerate(kernel.parameters)) {
    if (object == kNone || parameter.object != object)
      continue;
    if (address.base == nullptr || address.base->kind != smt::Kind::Opaque)
      return terms.opaque(-op.width, address, nonNegative(op.width), smt::kArgument);
    const auto field = llvm::find_if(parameter.fields,
                                     [&](const auto &f) { return std::cmp_equal(f.offset, address.offset); });
    const bool known = field != parameter.fields.end();
    return argument(number, address.offset, op.width, known && field->isUnsigned,
                    op.has(model::kPointer) || (known && field->isPointer),
                    known ? field->name : parameter.name);
  }
  if (!flow.readsGlobal(id))
    return unknown(op.width);
  const Range range = nonNegative(op.width);
  return op.kind == OpKind::Atomic ? terms.symbol("", range, smt::kData)
                                   : terms.opaque(-op.width, address, range, smt::kData);
}

} // namespace warpcheck::ranges
