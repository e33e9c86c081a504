// Interning of nodes, and rewriting.
#include "analyzer/smt/Terms.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Work.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>

namespace warpcheck::smt {

Term Terms::symbol(llvm::StringRef name, Range range, unsigned traits) {
  const Node node{Kind::Symbol, static_cast<uint8_t>(traits), 0, count++, range, 0, {}, name.copy(arena)};
  return {new (arena) Node(node), 0};
}

void Terms::rename(const Node &symbol, llvm::StringRef name) {
  // The node is ours, and no term's identity rests on a name.
  const_cast<Node &>(symbol).name = name.copy(arena);
}

Term Terms::opaque(int64_t function, llvm::ArrayRef<Term> operands, Range range, unsigned traits) {
  return intern(Kind::Opaque, operands, function, range, traits);
}

Term Terms::load(int64_t table, Term address, Range range, unsigned traits) {
  return intern(Kind::Load, address, table, range, traits | kData);
}

/// Where the node is, or is to be put. Most nodes have few users, and their newest operand is still in the
/// processor's cache, as a table of millions is not.
const Node *&Terms::placeOf(Kind kind, llvm::ArrayRef<Term> operands, int64_t value, Range range) {
  constexpr unsigned kMostListed = 3;
  const auto ends = [&](const Node *node) {
    return !node ||
           (node->kind == kind && node->value == value && node->operands == operands && node->range == range);
  };
  const Node *newest = nullptr;
  for (const Term operand : operands)
    if (operand.base && (!newest || operand.base->id > newest->id))
      newest = operand.base;
  const Node **listed = newest ? &newest->firstUser : nullptr;
  for (unsigned position = 0; listed && position < kMostListed; ++position, listed = &(*listed)->nextUser)
    if (ends(*listed))
      return *listed;

  if (hashed * 2 > table.size())
    grow();
  uint64_t hash = mix(static_cast<uint64_t>(kind), value);
  for (const Term operand : operands)
    hash = mix(hash + (operand.base ? operand.base->id : ~0U), operand.offset);
  size_t index = hash & (table.size() - 1);
  while (table[index].node && (table[index].hash != hash || !ends(table[index].node)))
    index = (index + 1) & (table.size() - 1);
  hashed += table[index].node ? 0 : 1;
  table[index].hash = hash;
  return table[index].node;
}

Term Terms::intern(Kind kind, llvm::ArrayRef<Term> operands, int64_t value, Range range, unsigned traits) {
  if (range.lo == range.hi && range.lo != kMin && range.lo != kMax)
    return Term::constant(range.lo);
  countVisit(operands.size());
  const Node *&place = placeOf(kind, operands, value, range);
  if (place)
    return {place, 0};
  uint16_t depth = 0;
  for (const Term operand : operands) {
    if (operand.isConstant())
      continue;
    traits |= operand.base->traits;
    if (kind != Kind::Opaque) // nothing looks inside one
      depth = std::max(depth, llvm::SaturatingAdd<uint16_t>(operand.base->depth, 1));
  }
  place = new (arena)
      Node{kind, static_cast<uint8_t>(traits), depth, count++, range, value, operands.copy(arena), {}};
  nodeWork += (2 * kNodeWorkPerStep) + (6 * operands.size()); // which bounds the memory too
  return {place, 0};
}

void Terms::grow() {
  const std::vector<Slot> old = std::exchange(table, std::vector<Slot>(table.size() * 2));
  for (const Slot &slot : old) {
    if (!slot.node)
      continue;
    size_t index = slot.hash & (table.size() - 1);
    while (table[index].node)
      index = (index + 1) & (table.size() - 1);
    table[index] = slot;
  }
}

Term Terms::commutative(Kind kind, Term a, Term b, Range range) {
  if (precedes(b, a))
    std::swap(a, b);
  return intern(kind, {a, b}, 0, range);
}

Term Terms::rebuild(const Node &node, llvm::ArrayRef<Term> operands) {
  switch (node.kind) {
  case Kind::Symbol: return symbol(node.name, node.range, node.traits);
  case Kind::Opaque: return opaque(node.value, operands, node.range, node.traits);
  case Kind::Load: return load(node.value, operands[0], node.range, node.traits);
  case Kind::Sum: {
    Term total;
    for (const auto [operand, addend] : llvm::zip(operands, node.operands))
      total = combine(total, operand, addend.offset);
    return total;
  }
  case Kind::Mul: return mul(operands[0], operands[1]);
  case Kind::Div: return floorDiv(operands[0], operands[1]);
  case Kind::Mod: return floorMod(operands[0], operands[1]);
  case Kind::Min: return min(operands[0], operands[1]);
  case Kind::Max: return max(operands[0], operands[1]);
  case Kind::Ite: return ite(operands[0], operands[1], operands[2]);
  case Kind::AtMost: return atMost(operands[0], node.value);
  case Kind::Equals: return equals(operands[0], node.value);
  case Kind::Not: return negate(operands[0]);
  case Kind::And: return all(operands);
  case Kind::BitAnd: return bitAnd(operands[0], operands[1]);
  case Kind::BitOr: return bitOr(operands[0], operands[1]);
  case Kind::BitXor: return bitXor(operands[0], operands[1]);
  case Kind::Pow2:
  case Kind::Popcount:
  case Kind::Clz:
  case Kind::BitReverse: return bitFunction(node.kind, operands[0], static_cast<unsigned>(node.value));
  }
  llvm_unreachable("every kind is handled");
}

Term Rewriter::operator()(Term term) {
  if (term.isConstant())
    return term;
  if (const Term *found = done.find(*term.base))
    return found->plus(term.offset);
  const Node &node = *term.base;
  if (const std::optional<Term> other = node.kind == Kind::Symbol && chosen ? chosen(node) : std::nullopt) {
    done.set(node, *other);
    return other->plus(term.offset);
  }
  llvm::SmallVector<Term, 8> operands;
  bool changed = !sameFactory;
  countVisit(node.operands.size());
  for (const Term operand : node.operands) {
    const Term old = node.kind == Kind::Sum ? Term{operand.base, 0} : operand;
    operands.push_back((*this)(old));
    changed |= operands.back() != old;
  }
  const Term result = changed ? target.rebuild(node, operands) : Term{&node, 0};
  done.set(node, result);
  return result.plus(term.offset);
}

} // namespace warpcheck::smt
