#include "analyzer/ranges/Layout.h"

#include "analyzer/ranges/Products.h"

#include <llvm/Support/MathExtras.h>

namespace warpcheck::ranges {

using model::Op;
using model::OpKind;

namespace {

constexpr size_t kMaxMonomials = 32;
constexpr unsigned kMaxDepth = 100;

void add(Polynomial &sum, const Polynomial &more) {
  for (const Monomial &addend : more) {
    const auto same = [&](const Monomial &known) {
      return known.index == addend.index && known.lane == addend.lane && known.tile == addend.tile &&
             known.extents == addend.extents;
    };
    if (auto *known = llvm::find_if(sum, same); known != sum.end())
      known->coefficient = std::max(known->coefficient, addend.coefficient);
    else if (sum.size() < kMaxMonomials)
      sum.push_back(addend);
  }
}

Polynomial multiply(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const Monomial &a : left) {
    for (const Monomial &b : right) {
      Monomial both{1, a.grows() ? a.index : b.index, a.lane || b.lane, a.tile + b.tile, a.extents};
      if (llvm::MulOverflow(a.coefficient, b.coefficient, both.coefficient) != 0)
        both.coefficient = smt::kMax;
      llvm::append_range(both.extents, b.extents);
      llvm::sort(both.extents);
      if (both.extents.size() <= kMaxMonomials)
        add(product, {both});
    }
  }
  return product;
}

Polynomial number(int64_t value) {
  return value == 0 ? Polynomial{} : Polynomial{{value == smt::kMin ? smt::kMax : std::abs(value)}};
}

bool areQuotientAndRemainder(const Op &quotient, const Op &remainder) {
  return llvm::is_contained({OpKind::SDiv, OpKind::UDiv}, quotient.kind) && isRemainder(remainder) &&
         quotient.operands == remainder.operands;
}

} // namespace

Layout::Layout(const Dataflow &flow, llvm::ArrayRef<model::Launch> launches)
    : flow(flow), kernel(flow.kernel), launches(launches), anyThread(flow, nullptr, {}) {}

const Polynomial &Layout::expand(OpId value, unsigned depth) {
  const auto [entry, isNew] = expansions.try_emplace(value);
  if (isNew)
    entry->second = depth > kMaxDepth ? leaf(value) : compute(value, depth + 1);
  return entry->second;
}

OpId Layout::representativeOf(OpId value) {
  return representatives.try_emplace(anyThread.value(value), value).first->second;
}

Polynomial Layout::leaf(OpId value) {
  if (kernel.ops[value].has(model::kPointer))
    return {};

  Monomial factor{.lane = flow.has(value, kLane)};
  if (flow.has(value, kGrowing))
    factor.index = representativeOf(value);
  else if (!factor.lane && flow.has(value, kExtent))
    factor.extents.push_back(representativeOf(value));
  else
    factor.tile = !factor.lane && flow.has(value, kTile) ? 1 : 0;
  return {factor};
}

Polynomial Layout::expandLoopVariable(OpId phi, unsigned depth) {
  const Induction &induction = *flow.induction(phi);
  const model::Block &header = kernel.blocks[kernel.ops[phi].block];
  // The header's first phi stands for the loop's counter.
  const Monomial counter{.index = flow.hasRunTimeLength(header.loop) ? header.ops.front() : kNone};
  Polynomial sum = expand(induction.start, depth);
  for (const auto &step : induction.step)
    add(sum, multiply({counter}, expand(step.first, depth)));
  return sum;
}

Polynomial Layout::compute(OpId value, unsigned depth) {
  const Op &op = kernel.ops[value];
  const auto operand = [&](unsigned number) -> const Polynomial & {
    return expand(op.operands[number], depth);
  };
  if (flow.induction(value) != nullptr)
    return expandLoopVariable(value, depth);
  if (flow.isSearch(value))
    return leaf(value);
  if (op.is(model::kCasts) && op.width >= 32 && kernel.ops[op.input()].width >= 32)
    return operand(0);
  // Only magnitudes count, so a step back has the stride of a step on.
  if (op.kind == OpKind::Sub && constantOf(kernel, op.left()) == 0)
    return operand(1);
  const bool varies = flow.has(value, kGrowing | kLane) || op.has(model::kPointer);
  Polynomial sum;
  switch (op.kind) {
  case OpKind::Constant: return number(op.immediate);
  case OpKind::Mul:
    if (const auto factors = factorsOf(flow, value); factors && flow.has(factors->second, kGrowing))
      return multiply(expand(factors->first, depth), {{.extents = {representativeOf(factors->second)}}});
    return multiply(operand(0), operand(1));
  case OpKind::Shl:
    if (const Op &count = kernel.ops[op.right()]; count.kind == OpKind::Constant)
      return multiply(operand(0), number(int64_t{1} << (count.immediate & 31)));
    return multiply(operand(0), leaf(op.right()));
  case OpKind::Shuffle: return operand(1);
  case OpKind::Load:
    if (const OpId store = flow.storeFeeding(value); store != kNone)
      return expand(kernel.ops[store].value(), depth);
    return leaf(value);
  case OpKind::Add:
  case OpKind::Sub:
  case OpKind::PointerAdd:
  case OpKind::Phi:
  case OpKind::Select:
    if (!varies && op.kind != OpKind::PointerAdd)
      return leaf(value);
    for (unsigned number = op.kind == OpKind::Select ? 1 : 0; number < op.operands.size(); ++number)
      if (op.kind != OpKind::Phi || kernel.blocks[op.block].predecessors[number] < op.block)
        add(sum, operand(number));
    return sum;
  default: return leaf(value);
  }
}

const Monomial *Layout::leading(OpId value) {
  const Monomial *best = nullptr;
  const auto weight = [&](const Monomial &term) {
    return std::tuple(term.extents.size(), !flow.isLoopVariable(term.index), term.tile != 0,
                      term.coefficient);
  };
  for (const Monomial &term : expand(value))
    if (term.grows() && (best == nullptr || weight(term) > weight(*best)))
      best = &term;
  return best;
}

OpId Layout::rootOf(OpId index) const {
  for (unsigned depth = 0; depth < kMaxDepth; ++depth) {
    const Op &op = kernel.ops[index];
    if (const OpId store = flow.storeFeeding(index); store != kNone) {
      index = kernel.ops[store].value();
      continue;
    }
    if (op.kind == OpKind::Load || op.kind == OpKind::Atomic || op.kind == OpKind::Special ||
        flow.isSearch(index))
      break;
    const Induction *induction = flow.induction(index);
    if (induction != nullptr && !flow.has(induction->start, kGrowing))
      return kernel.blocks[op.block].ops.front();
    const auto candidates = llvm::ArrayRef(op.operands).drop_front(op.kind == OpKind::Select ? 1 : 0);
    const auto *next = llvm::find_if(candidates, [&](OpId operand) { return flow.has(operand, kGrowing); });
    if (next == candidates.end())
      break;
    index = induction != nullptr ? induction->start : *next;
  }
  return index;
}

int64_t Layout::lastArgumentIn(const Monomial &term) const {
  int64_t last = -1;
  for (const OpId extent : term.extents)
    if (const Op &op = kernel.ops[extent];
        op.kind == OpKind::Argument && !kernel.parameters[op.immediate].isTile)
      last = std::max(last, op.immediate);
  return last;
}

bool Layout::isBound(OpId extent) {
  if (!bounds) {
    bounds.emplace();
    for (const model::Block &block : kernel.blocks) {
      for (const OpId id : block.ops) {
        const Op &op = kernel.ops[id];
        const bool compares = op.is(model::kInequality);
        if (!compares && !flow.dividesAtRunTime(id))
          continue;
        const auto isConstant = [&](OpId operand) {
          return !flow.has(operand, ~0U) && !flow.isLoopVariable(operand);
        };
        for (const OpId operand : llvm::ArrayRef(op.operands).drop_front(compares ? 0 : 1))
          if (!flow.has(operand, kGrowing | kLane) && llvm::none_of(op.operands, isConstant))
            for (const Monomial &term : expand(operand))
              bounds->insert_range(term.extents);
      }
    }
  }
  return bounds->contains(extent);
}

llvm::ArrayRef<TensorAccess> Layout::accesses() {
  if (!tensorAccesses)
    tensorAccesses = findTensorAccesses(flow);
  return *tensorAccesses;
}

const TensorAccess &Layout::accessAt(OpId access, OpId address) {
  return *llvm::find_if(
      accesses(), [&](const TensorAccess &each) { return each.access == access && each.address == address; });
}

bool Layout::isGivenAsOne(const Op &argument) const {
  return argument.kind == OpKind::Argument && llvm::any_of(launches, [&](const model::Launch &launch) {
           return llvm::any_of(launch.arguments, [&](const model::Launch::Argument &given) {
             return std::cmp_equal(given.parameter, argument.immediate) && given.value.is(1);
           });
         });
}

/// Where every dimension has a stride argument, the last one is the innermost, and is 1 in any tensor that is
/// read at a bearable speed, unless a launch shows that another is.
bool Layout::isUnitStride(OpId stride, const Polynomial &address) const {
  const Op &own = kernel.ops[stride];
  bool hasSibling = false;
  for (const Monomial &term : address) {
    if (term.extents.empty() && (term.lane || (term.grows() && flow.isLoopVariable(term.index))))
      return false;
    for (const OpId extent : term.extents) {
      const Op &other = kernel.ops[extent];
      // A part of it, such as a lane's share, shows that it is a length.
      if (extent != stride && isComputedFrom(kernel, extent, stride))
        return false;
      if (other.kind == own.kind &&
          (own.kind == OpKind::Argument ? other.immediate > own.immediate : extent > stride))
        return false;
      if (extent != stride && isGivenAsOne(other) && !isGivenAsOne(own))
        return false;
      hasSibling |= extent != stride;
    }
  }
  return hasSibling;
}

/// A loaded number picks one of many pages, and a stride that is listed next after the page's moves within
/// one. So does the remainder of a loaded slot, whose quotient picks the page.
bool Layout::stepsOverPages(const Monomial &other, const Monomial &term) const {
  if (term.grows() && flow.has(term.index, kLoadedIndex) &&
      areQuotientAndRemainder(kernel.ops[other.index], kernel.ops[term.index]))
    return true;
  const Op &outer = kernel.ops[other.extents.front()];
  const Op &inner = kernel.ops[term.extents.front()];
  return other.extents.size() == 1 && kernel.ops[other.index].kind == OpKind::Load &&
         outer.kind == OpKind::Argument && inner.kind == OpKind::Argument &&
         outer.immediate + 1 == inner.immediate;
}

bool Layout::isInner(const Monomial &term, OpId value, OpId address) {
  if (term.extents.size() > 1)
    return false;
  const Polynomial &whole = expand(address);
  const auto isOuter = [&](const Monomial &other) {
    if (!other.grows() || other.extents.empty() || other.extents == term.extents)
      return false;
    if (term.extents.empty() || stepsOverPages(other, term) ||
        (other.index != term.index && llvm::is_contained(other.extents, term.extents[0])))
      return true;
    return isBound(term.extents[0]) &&
           llvm::none_of(other.extents, [&](OpId extent) { return isBound(extent); });
  };
  if (llvm::any_of(whole, isOuter))
    return true;
  const bool spansLanes = llvm::any_of(expand(value), [](const Monomial &part) { return part.lane; });
  return spansLanes && !term.extents.empty() && isUnitStride(term.extents[0], whole);
}

} // namespace warpcheck::ranges
