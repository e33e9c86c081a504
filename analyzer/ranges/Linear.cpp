#include "analyzer/ranges/Linear.h"

#include <llvm/ADT/DenseSet.h>

namespace warpcheck::ranges {

using smt::Term;

namespace {

Term multipliedOut(smt::Terms &terms, Term sum, Term factor) {
  Term product = terms.scale(factor, sum.offset);
  for (const Term addend : smt::addendsOf(sum))
    product = terms.add(product, terms.scale(terms.mul({addend.base, 0}, factor), addend.offset));
  return product;
}

/// Each linear bound on the index, multiplied by the factor. With these, `row < rows` and a limit on
/// `rows * cols` bound `row * cols` by linear reasoning alone.
std::vector<Term> scaledBounds(smt::Terms &terms, llvm::ArrayRef<Term> constraints, Term index, Term factor) {
  std::vector<Term> lemmas;
  for (const Term constraint : constraints) {
    if (constraint.isConstant() || !shareVariable(index, constraint))
      continue;
    const bool negated = constraint.base->kind == smt::Kind::Not;
    const smt::Node &test = negated ? *constraint.base->operands[0].base : *constraint.base;
    if (test.kind != smt::Kind::AtMost)
      continue;
    const Term excess = multipliedOut(terms, test.operands[0].plus(-test.value - (negated ? 1 : 0)), factor);
    lemmas.push_back(negated ? terms.le(Term{}, excess) : terms.le(excess, Term{}));
  }
  return lemmas;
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

std::vector<Term> lemmasFor(smt::Terms &terms, llvm::ArrayRef<Term> constraints, Term index, Term factor) {
  std::vector<Term> lemmas = scaledBounds(terms, constraints, index, factor);
  lemmas.push_back(terms.eq(terms.mul(index, factor), multipliedOut(terms, index, factor)));
  // A clamped index is at most either side.
  if (!index.isConstant() && index.base->kind == smt::Kind::Min)
    for (const Term side : index.base->operands)
      lemmas.push_back(
          terms.le(terms.mul(index, factor), multipliedOut(terms, side.plus(index.offset), factor)));
  return lemmas;
}

std::vector<Term> linearized(smt::Terms &terms, llvm::ArrayRef<Term> constraints) {
  smt::Rewriter rewriter(terms, true);
  smt::walk(constraints, [&](const smt::Node &node) {
    const bool divides = node.kind == smt::Kind::Div || node.kind == smt::Kind::Mod;
    const bool isLinear = node.kind != smt::Kind::Mul && node.kind < smt::Kind::BitAnd &&
                          (!divides || node.operands[1].isConstant());
    if (!isLinear)
      rewriter.replace(&node, terms.symbol("", node.range));
    return isLinear;
  });
  std::vector<Term> linear;
  for (const Term constraint : constraints)
    linear.push_back(rewriter(constraint));
  return linear;
}

} // namespace warpcheck::ranges
