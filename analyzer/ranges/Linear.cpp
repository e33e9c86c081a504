#include "analyzer/ranges/Linear.h"

#include "analyzer/ranges/Polynomials.h"
#include "analyzer/smt/Literal.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/CheckedArithmetic.h>

#include <deque>
#include <set>

namespace warpcheck::ranges {

using smt::Kind;
using smt::Node;
using smt::Term;

namespace {

constexpr size_t kMostLemmas = 96;

/// What `node` is known by, as terms that are at least 0.
llvm::SmallVector<Term, 2> definitionOf(smt::Terms &terms, const Node &node) {
  const Term self{&node, 0};
  if (node.kind == Kind::Min)
    return {terms.sub(node.operands[0], self), terms.sub(node.operands[1], self)};
  if (node.kind != Kind::Div && node.kind != Kind::Mod)
    return {};
  const Term dividend = node.operands[0];
  const Term divisor = node.operands[1];
  // A quotient by 0 is 0.
  if (node.kind == Kind::Div && divisor.range().lo >= (dividend.range().lo >= 0 ? 0 : 1))
    return {terms.sub(dividend, terms.mul(self, divisor))};
  if (node.kind == Kind::Mod && divisor.range().lo >= 1)
    return {terms.sub(divisor.plus(-1), self)};
  return {};
}

/// The terms that `constraints` hold to be at least 0.
std::vector<Term> nonNegativesOf(smt::Terms &terms, llvm::ArrayRef<Term> constraints) {
  std::vector<Term> known;
  for (const Term constraint : constraints) {
    const smt::Literal literal = constraint.isConstant() ? smt::Literal{} : smt::Literal::of(constraint);
    if (literal.form == nullptr || literal.excluded || smt::isTruthValue({literal.form, 0}))
      continue;
    if (literal.range.lo != smt::kMin)
      known.push_back({literal.form, -literal.range.lo});
    if (literal.range.hi != smt::kMax)
      known.push_back(terms.sub(Term::constant(literal.range.hi), {literal.form, 0}));
  }
  smt::walk(constraints, [&](const Node &node) {
    llvm::append_range(known, definitionOf(terms, node));
    return !node.isVariable();
  });
  return known;
}

/// If `bound` limits a part of `product` from above, the same bound times the rest of the product.
std::optional<Expansion> scaledToBound(const Expansion &bound, const Factors &product) {
  for (const auto &[part, coefficient] : bound) {
    if (coefficient >= 0 || part.empty() || !std::ranges::includes(product, part))
      continue;
    Factors rest;
    std::ranges::set_difference(product, part, std::back_inserter(rest));
    if (llvm::all_of(rest, [](Factor factor) { return factor.node->range.lo >= 0; }))
      return multiply(bound, {{rest, 1}});
  }
  return std::nullopt;
}

} // namespace

bool shareVariable(Term a, Term b) {
  llvm::DenseSet<const smt::Node *> variables;
  smt::walk(a, [&](const smt::Node &node) {
    if (node.isVariable() && (node.traits & smt::kArgument) == 0)
      variables.insert(&node);
    return !node.isVariable();
  });
  bool shared = false;
  smt::walk(b, [&](const smt::Node &node) {
    shared |= variables.contains(&node);
    return !shared && !node.isVariable();
  });
  return shared;
}

std::vector<Term> linearized(smt::Terms &terms, llvm::ArrayRef<Term> constraints, Term value) {
  Polynomials polynomials(terms);
  std::vector<Term> linear;
  for (const Term constraint : constraints)
    linear.push_back(polynomials.linear(constraint));
  std::vector<Expansion> bounds;
  for (const Term bound : nonNegativesOf(terms, constraints))
    linear.push_back(terms.le({}, polynomials.linear(bounds.emplace_back(polynomials.expand(bound)))));

  std::set<Factors> seen;
  std::deque<Factors> pending;
  const auto raisedBy = [&](const Expansion &sum) {
    for (const auto &[product, coefficient] : sum)
      if (coefficient > 0 && !product.empty() && seen.insert(product).second)
        pending.push_back(product);
  };
  const Expansion own = polynomials.expand(value);
  raisedBy(own);
  // A variable has 64 bits, which a product of ever more factors would be proved not to fit.
  const auto isModest = [&](const auto &monomial) {
    return llvm::any_of(own,
                        [&](const auto &other) { return monomial.first.size() <= other.first.size(); }) ||
           llvm::any_of(bounds, [&](const Expansion &bound) { return bound.contains(monomial.first); });
  };
  for (const size_t most = linear.size() + kMostLemmas; !pending.empty() && linear.size() < most;
       pending.pop_front())
    for (const Expansion &bound : bounds)
      if (const std::optional<Expansion> lemma = scaledToBound(bound, pending.front());
          lemma && llvm::all_of(*lemma, isModest)) {
        linear.push_back(terms.le({}, polynomials.linear(*lemma)));
        raisedBy(*lemma);
      }
  return linear;
}

std::vector<Term> againstWrapping(smt::Terms &terms, llvm::ArrayRef<Term> constraints,
                                  const smt::Assignment &sizes) {
  std::vector<const Node *> products;
  smt::walk(constraints, [&](const Node &node) {
    if (node.kind == Kind::Mul && node.range.lo >= 0 && node.range.hi == smt::kMax &&
        node.operands[0].range().lo >= 0 && node.operands[1].range().lo >= 0)
      products.push_back(&node);
    return !node.isVariable();
  });
  smt::Evaluator valueOf(sizes);
  if (llvm::all_of(products, [&](const Node *product) {
        return llvm::checkedMul(valueOf(product->operands[0]), valueOf(product->operands[1])).has_value();
      }))
    return {};
  std::vector<Term> truths;
  for (const Node *product : products)
    for (const size_t side : {0, 1})
      truths.push_back(terms.either(terms.eq(product->operands[1 - side], {}),
                                    terms.le(product->operands[side], {product, 0})));
  return truths;
}

} // namespace warpcheck::ranges
