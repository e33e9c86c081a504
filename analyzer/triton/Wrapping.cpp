#include "analyzer/triton/Wrapping.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <set>

namespace warpcheck::triton {

using model::OpId;
using model::OpKind;
using Kind = Use::Kind;

namespace {

/// A larger constant is no size of a tile, a vector or a record.
constexpr int64_t kLargestSize = 1 << 12;

/// The values that are terms of an address, bounds or divisors.
std::set<OpId> sizesAndIndices(const UseGraph &graph, const UseSet &inAddress) {
  UseSet bounds(graph.uses.size());
  for (const Use &use : graph.uses) {
    const bool divides = applies(use, {"//", "%"});
    if (divides || applies(use, {"min", "max"}) || use.kind == Kind::Comparison || use.kind == Kind::Counter)
      for (const UseId operand : llvm::drop_begin(use.operands, divides ? 1 : 0))
        bounds.set(operand);
  }
  UseSet known = graph.leadingTo(std::move(bounds), [&](const Use &use) {
    return use.kind != Kind::Arithmetic || !graph.grows(use) || use.name == "-";
  });
  known |= inAddress;
  known |= graph.leadingTo(graph.select([](const Use &use) { return use.kind == Kind::Position; }),
                           keepsMagnitude);
  std::set<OpId> values;
  for (const UseId id : known.set_bits())
    values.insert(graph.uses[id].op);
  return values;
}

/// The uses that may come near 2^31 whatever the size of the tensors.
UseSet ofAnySize(const UseGraph &graph, const UseSet &inAddress) {
  const std::set<OpId> sizes = sizesAndIndices(graph, inAddress);
  return graph.leastSet([&](UseId id, const UseSet &wild) {
    const Use &use = graph.uses[id];
    if (inAddress[id])
      return false;
    if (const auto constant = graph.constantOf(use))
      return *constant < -kLargestSize || *constant > kLargestSize;
    if (use.operands.empty())
      return use.op == model::kNone ||
             (!sizes.contains(use.op) && !graph.isTileSize(use) && graph.opOf(use)->kind != OpKind::Special);
    if (applies(use, {"%"}))
      return wild[use.operands[1]];
    return applies(use, {"<<", "^"}) || anyIn(use.operands, wild);
  });
}

} // namespace

UseSet findIntendedWraps(const UseGraph &graph, const UseSet &inAddress) {
  const Uses &uses = graph.uses;
  const UseSet wild = ofAnySize(graph, inAddress);
  const UseSet mixed = graph.leadingTo(
      graph.select([](const Use &use) { return applies(use, {"%", "&", "|", "^", ">>"}); }), givesNumber);
  const UseSet converted = graph.leadingTo(
      graph.select([](const Use &use) { return use.kind == Kind::Conversion || use.kind == Kind::Stored; }),
      givesNumber);
  const UseSet written = graph.select([](const Use &use) {
    return use.kind == Kind::Stored || (use.kind == Kind::Conversion && use.op == model::kNone);
  });
  // The bounds of a range are sizes, whatever becomes of its counter.
  const UseSet data =
      graph.leadingTo(written, [](const Use &use) { return givesNumber(use) && use.kind != Kind::Counter; });
  const UseSet scaled = graph.leastSet([&](UseId id, const UseSet &set) {
    const Use &use = uses[id];
    // The distance between two places is a size again.
    if (applies(use, {"-"}) && graph.grows(uses[use.operands[1]]))
      return false;
    return (isProduct(use) && graph.grows(use)) || (keepsMagnitude(use) && anyIn(use.operands, set));
  });
  // Whether small factors may add up to a hash all the same, as in `(h * 31 + x) % n`.
  const auto mixesFactors = [&](const Use &product) {
    return llvm::none_of(product.operands, [&](UseId factor) {
      if (const auto constant = graph.constantOf(uses[factor]))
        return llvm::isPowerOf2_64(*constant);
      return graph.isTileSize(uses[factor]) ||
             (!graph.grows(uses[factor]) && !anyIn(product.operands, scaled));
    });
  };
  return graph.leastSet([&](UseId id, const UseSet &) {
    const Use &use = uses[id];
    if ((use.kind != Kind::Arithmetic && use.kind != Kind::Comparison) || inAddress[id])
      return false;
    // With 64 bits it would be signed.
    if (use.isUnsigned)
      return true;
    if (isProduct(use)) {
      const bool hasSize =
          llvm::any_of(use.operands, [&](UseId factor) { return !graph.grows(uses[factor]); });
      const bool hasTile =
          llvm::any_of(use.operands, [&](UseId factor) { return graph.isTileSize(uses[factor]); });
      return wild[id] || !hasSize || (data[id] && !hasTile) || (mixed[id] && mixesFactors(use));
    }
    // A sum that is only compared is a bound.
    return isRingOperation(use) && wild[id] && (mixed[id] || converted[id]);
  });
}

} // namespace warpcheck::triton
