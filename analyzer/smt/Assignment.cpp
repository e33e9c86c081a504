#include "analyzer/smt/Assignment.h"

#include "analyzer/smt/Integers.h"
#include "analyzer/smt/Work.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace warpcheck::smt {

int64_t applyKind(Kind kind, int64_t a, int64_t b, int64_t value) {
  const auto lowBits = [&] { return static_cast<uint64_t>(a) & llvm::maskTrailingOnes<uint64_t>(value); };
  const auto quotient = [&]() -> int64_t {
    if (b == 0 || b == -1)
      return wrappingMul(a, b);
    return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
  };
  switch (kind) {
  case Kind::Mul: return wrappingMul(a, b);
  case Kind::Div: return quotient();
  case Kind::Mod: return wrappingSub(a, wrappingMul(quotient(), b));
  case Kind::Min: return std::min(a, b);
  case Kind::Max: return std::max(a, b);
  case Kind::AtMost: return a <= value ? 1 : 0;
  case Kind::Equals: return a == value ? 1 : 0;
  case Kind::Not: return a == 0 ? 1 : 0;
  case Kind::BitAnd: return a & b;
  case Kind::BitOr: return a | b;
  case Kind::BitXor: return a ^ b;
  case Kind::Pow2: return static_cast<int64_t>(uint64_t{1} << (a & 63));
  case Kind::Popcount: return std::popcount(lowBits());
  case Kind::Clz: return value - static_cast<int64_t>(std::bit_width(lowBits()));
  case Kind::BitReverse: return static_cast<int64_t>(llvm::reverseBits(lowBits()) >> (64 - value));
  default: llvm_unreachable("the kind has no plain operands");
  }
}

namespace {

int64_t defaultValue(Range range, uint64_t seed, uint64_t identity) {
  const int64_t nearest = std::clamp<int64_t>(0, range.lo, range.hi);
  if (seed == 0)
    return nearest;
  constexpr Wide kSpread = 64;
  const auto choices = static_cast<uint64_t>(std::min(kSpread, Wide{range.hi} - nearest + 1));
  return nearest + static_cast<int64_t>(mix(seed, identity) % choices);
}

} // namespace

int64_t Assignment::valueOf(const Node &variable) const {
  const auto found = variables.find(&variable);
  return found != variables.end() ? found->second : defaultValue(variable.range, seed, variable.id);
}

int64_t Evaluator::learn(const Node &node) {
  countVisit(node.operands.size());
  const int64_t value = compute(node);
  known.set(node, value);
  return value;
}

int64_t Evaluator::compute(const Node &node) {
  Evaluator &value = *this;
  switch (node.kind) {
  case Kind::Symbol:
  case Kind::Opaque: return assignment.valueOf(node);
  case Kind::Load: {
    const int64_t address = value(node.operands[0]);
    const auto found = assignment.cells.find({node.value, address});
    if (found == assignment.cells.end())
      return defaultValue(node.range, assignment.seed, mix(node.value, address));
    return std::clamp(found->second, node.range.lo, node.range.hi);
  }
  case Kind::Sum: {
    int64_t total = 0;
    for (const Term addend : node.operands)
      total = wrappingAdd(total, wrappingMul(valueOf(*addend.base), addend.offset));
    return total;
  }
  case Kind::Ite: return value(node.operands[value(node.operands[0]) != 0 ? 1 : 2]);
  case Kind::And: return llvm::all_of(node.operands, [&](Term part) { return value(part) != 0; }) ? 1 : 0;
  default:
    return applyKind(node.kind, value(node.operands[0]),
                     node.operands.size() > 1 ? value(node.operands[1]) : 0, node.value);
  }
}

} // namespace warpcheck::smt
