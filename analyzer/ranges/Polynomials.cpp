#include "analyzer/ranges/Polynomials.h"

#include <llvm/Support/CheckedArithmetic.h>

namespace warpcheck::ranges {

using smt::Kind;
using smt::Node;
using smt::Term;

namespace {

constexpr size_t kMostMonomials = 48;
constexpr size_t kHighestDegree = 8;

/// Adds `a * b` times the product. Fails if the coefficient does not fit.
bool add(Expansion &sum, const Factors &product, int64_t a, int64_t b) {
  const std::optional<int64_t> total = llvm::checkedMulAdd(a, b, sum[product]);
  if (total.value_or(0) == 0)
    sum.erase(product);
  else
    sum[product] = *total;
  return total.has_value();
}

} // namespace

std::optional<Expansion> multiply(const Expansion &left, const Expansion &right) {
  if (left.size() * right.size() > kMostMonomials)
    return std::nullopt;
  Expansion sum;
  for (const auto &[first, a] : left) {
    for (const auto &[second, b] : right) {
      Factors product;
      std::ranges::merge(first, second, std::back_inserter(product));
      if (product.size() > kHighestDegree || !add(sum, product, a, b))
        return std::nullopt;
    }
  }
  return sum;
}

std::optional<Expansion> Polynomials::expandNode(const Node &node) {
  if (node.kind == Kind::Mul) {
    const Expansion left = expand(node.operands[0]);
    return multiply(left, expand(node.operands[1]));
  }
  if (node.kind != Kind::Sum)
    return std::nullopt;
  Expansion sum;
  for (const Term addend : node.operands)
    for (const auto &[product, coefficient] : expand({addend.base, 0}))
      if (!add(sum, product, coefficient, addend.offset))
        return std::nullopt;
  return sum;
}

Expansion Polynomials::expand(Term term) {
  if (term.isConstant())
    return {{{}, term.offset}};
  const Expansion whole{{{{term.base}}, 1}};
  if (!expansions.contains(term.base)) {
    Expansion sum = expandNode(*term.base).value_or(whole);
    expansions[term.base] = std::move(sum);
  }
  Expansion sum = expansions[term.base];
  if (!add(sum, {}, term.offset, 1))
    (sum = whole)[{}] = term.offset;
  return sum;
}

Term Polynomials::standInFor(const Factors &product) {
  const Node &node = *product.front().node;
  if (product.size() == 1 && node.isVariable())
    return {&node, 0};
  const bool divides = node.kind == Kind::Div || node.kind == Kind::Mod;
  if (product.size() == 1 && node.kind != Kind::Sum && node.kind != Kind::Mul && node.kind < Kind::BitAnd &&
      (!divides || node.operands[1].isConstant())) {
    llvm::SmallVector<Term> operands;
    for (const Term operand : node.operands)
      operands.push_back(linear(operand));
    return terms.rebuild(node, operands);
  }
  smt::Range range{1, 1};
  for (const Factor factor : product)
    range = range * factor.node->range;
  return terms.symbol("", range);
}

Term Polynomials::linear(const Expansion &sum) {
  Term total;
  for (const auto &[product, coefficient] : sum) {
    if (!standIns.contains(product))
      standIns.emplace(product, product.empty() ? Term::constant(1) : standInFor(product));
    total = terms.add(total, terms.scale(standIns.at(product), coefficient));
  }
  return total;
}

} // namespace warpcheck::ranges
