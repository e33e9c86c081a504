#include "analyzer/pairs/global/Roles.h"

#include "analyzer/smt/Variables.h"

#include <llvm/ADT/Sequence.h>

namespace warpcheck::pairs {
namespace {

using smt::Kind;
using Variation = Samples::Variation;

bool isBlockId(const Node *variable) {
  return variable->kind == Kind::Symbol && (variable->traits & smt::kBlockIndex) != 0;
}

/// The largest constant that the addresses divide `size` by without rounding up, as in a row of vectors.
int64_t unitOf(const Node *size, llvm::ArrayRef<Term> addresses) {
  int64_t unit = 1;
  smt::walk(addresses, [&](const Node &node) {
    if (node.kind == Kind::Div && node.operands[1].isConstant() && node.operands[0].offset == 0 &&
        smt::variablesOf(node.operands[0]) == std::vector{size})
      unit = std::max(unit, node.operands[1].offset);
    return !node.isVariable();
  });
  return unit;
}

class Casting {
public:
  Casting(TwoThreads &threads, const Buffers &buffers) : threads(threads), buffers(buffers) {}

  Roles run(Samples &samples, llvm::ArrayRef<Term> addresses, llvm::ArrayRef<Term> guards) {
    findBounds(llvm::to_vector(llvm::concat<const Term>(addresses, guards)));
    findParts(addresses);
    findShape();
    for (const Node *part : parts)
      if (!samples.canBeLarge(part))
        bounds.insert_range(llvm::make_filter_range(smt::magnitudesOf({part, 0}),
                                                    [&](const Node *size) { return isNumber(size); }));
    Roles roles{.compared = compared.getArrayRef().vec()};
    llvm::copy_if(bounds, std::back_inserter(roles.sizes),
                  [&](const Node *size) { return !ofShape.contains(size); });
    llvm::sort(roles.sizes, [](const Node *one, const Node *other) { return one->id < other->id; });
    llvm::copy_if(parts, std::back_inserter(roles.strides), [&](const Node *part) {
      return !bounds.contains(part) && !ofShape.contains(part) && samples.canBeLarge(part);
    });
    roles.variations = variationsOf(roles.sizes, addresses);
    roles.hasUnrelatedGrid = llvm::any_of(llvm::seq(3U), [&](unsigned axis) {
      return llvm::any_of(smt::magnitudesOf(threads.first.gridSize(axis)),
                          [&](const Node *size) { return ofShape.contains(size); });
    });
    return roles;
  }

private:
  bool isNumber(const Node *variable) {
    return threads.isInput(variable) && !buffers.has(variable) &&
           (variable->traits & smt::kGlobalPointer) == 0 &&
           (variable->kind == Kind::Symbol || !variable->operands.empty()) && variable->range.hi > 1;
  }

  void addBound(Term operand, Kind use) {
    const std::vector<const Node *> variables = smt::magnitudesOf(operand);
    const auto numbers =
        llvm::make_filter_range(variables, [&](const Node *variable) { return isNumber(variable); });
    smt::walk(operand, [&](const Node &part) { return withinBounds.insert(&part).second; });
    bounds.insert_range(numbers);
    if (llvm::any_of(variables, isBlockId))
      counts.insert_range(numbers);
    if (use == Kind::AtMost)
      compared.insert_range(numbers);
  }

  void findBounds(llvm::ArrayRef<Term> roots) {
    smt::walk(roots, [&](const Node &node) {
      const bool limits =
          llvm::is_contained({Kind::AtMost, Kind::Equals, Kind::Min, Kind::Max, Kind::BitAnd}, node.kind);
      const bool divides = node.kind == Kind::Div || node.kind == Kind::Mod;
      if ((limits || divides) && !threads.isInput(&node))
        for (const Term operand : node.operands.drop_front(divides ? 1 : 0))
          addBound(operand, node.kind);
      return true;
    });
  }

  /// A stride that the host has chosen, or divided by the size of an element, is one stride.
  void findParts(llvm::ArrayRef<Term> addresses) {
    const auto isFree = [&](const Node *size) { return isNumber(size) && !bounds.contains(size); };
    smt::walk(addresses, [&](const Node &node) {
      const bool isChosen =
          node.kind == Kind::Ite || (node.kind == Kind::Div && !node.operands[1].isConstant());
      const bool isScaled =
          node.kind == Kind::Div && llvm::any_of(smt::magnitudesOf(node.operands[0]), isFree);
      const bool isDerived = threads.isInput(&node) && node.range.hi > 1 &&
                             (isScaled || (isChosen && !withinBounds.contains(&node)));
      if (isDerived || (node.isVariable() && isNumber(&node)))
        parts.insert(&node);
      return !isDerived && !node.isVariable();
    });
  }

  void findShape() {
    const std::vector<const Node *> passed = smt::variablesOf(threads.first.argumentValues());
    for (const Term extent : threads.extents())
      for (const Node *variable : smt::magnitudesOf(extent)) {
        counts.insert(variable);
        if (!llvm::is_contained(passed, variable))
          ofShape.insert(variable);
        else if (parts.contains(variable))
          bounds.insert(variable);
      }
  }

  std::vector<Variation> variationsOf(llvm::ArrayRef<const Node *> sizes, llvm::ArrayRef<Term> addresses) {
    using enum Variation::Kind;
    std::vector<Variation> all{{None}, {SmallBlock}, {WarpWideBlock}};
    for (const Node *size : sizes) {
      all.push_back({Larger, size});
      if (!counts.contains(size))
        all.push_back({Smaller, size, unitOf(size, addresses)});
    }
    for (unsigned axis = 1; axis < 3; ++axis)
      if (const Term extent = threads.first.gridSize(axis);
          !extent.isConstant() && extent.base->isVariable() && !llvm::is_contained(sizes, extent.base) &&
          dependsOn(addresses.front(), threads.first.blockId(axis)))
        all.push_back({Given, extent.base, 1});
    if (llvm::count_if(all, [](Variation one) { return one.kind == Given; }) == 2)
      all.push_back({FlatGrid});
    for (const Node *flag : smt::variablesOf(addresses))
      if (threads.isInput(flag) && flag->range == smt::Range{0, 1})
        llvm::append_values(all, Variation{Given, flag, 0}, Variation{Given, flag, 1});
    return all;
  }

  TwoThreads &threads;
  const Buffers &buffers;
  llvm::SetVector<const Node *> bounds;
  llvm::SetVector<const Node *> compared;
  llvm::SetVector<const Node *> parts;       ///< the inputs in the addresses
  llvm::DenseSet<const Node *> withinBounds; ///< all nodes of bounds and divisors
  llvm::DenseSet<const Node *> counts;       ///< the launch grows with them, so they are meant to be large
  llvm::DenseSet<const Node *> ofShape;      ///< the kernel gets them only as extents of the launch
};

} // namespace

Roles assignRoles(TwoThreads &threads, const Buffers &buffers, Samples &samples,
                  llvm::ArrayRef<Term> addresses, llvm::ArrayRef<Term> guards) {
  return Casting(threads, buffers).run(samples, addresses, guards);
}

} // namespace warpcheck::pairs
