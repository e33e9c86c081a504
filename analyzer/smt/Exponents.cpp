#include "analyzer/smt/Exponents.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::smt {
namespace {

constexpr size_t kMostVariables = 4;

/// A mask with a constant is a matter of remainders, which Z3 takes exactly.
std::vector<Term> withArithmeticForXor(Terms &terms, llvm::ArrayRef<Term> constraints) {
  Rewriter rewriter(terms, true);
  walk(constraints, [&](const Node &node) {
    if (node.kind == Kind::BitXor && llvm::any_of(node.operands, std::mem_fn(&Term::isConstant))) {
      const Term a = node.operands[0];
      const Term b = node.operands[1];
      rewriter.replace(&node, terms.sub(terms.add(a, b), terms.scale(terms.bitAnd(a, b), 2)));
    }
    return !node.isVariable();
  });
  std::vector<Term> rewritten;
  for (const Term constraint : constraints)
    rewritten.push_back(rewriter(constraint));
  return rewritten;
}

bool search(Terms &terms, Solver &solver, llvm::ArrayRef<Term> constraints, llvm::ArrayRef<const Node *> open,
            Assignment &assignment) {
  if (llvm::is_contained(constraints, kFalse))
    return false;
  if (open.empty())
    return solver.solve(withArithmeticForXor(terms, constraints), assignment) == Answer::Sat;
  for (const int64_t value : {0, 1, -1}) {
    if (!open.front()->range.contains(value))
      continue;
    Rewriter fixed(terms, true);
    fixed.replace(open.front(), Term::constant(value));
    std::vector<Term> simpler;
    for (const Term constraint : constraints)
      simpler.push_back(fixed(constraint));
    if (search(terms, solver, simpler, open.drop_front(), assignment)) {
      assignment.variables[open.front()] = value;
      return true;
    }
  }
  return false;
}

} // namespace

bool searchSmallExponents(Terms &terms, Solver &solver, llvm::ArrayRef<Term> constraints,
                          Assignment &assignment) {
  llvm::SetVector<const Node *> variables;
  walk(constraints, [&](const Node &node) {
    if (node.kind == Kind::Pow2)
      variables.insert_range(variablesOf(node.operands[0]));
    return !node.isVariable();
  });
  return !variables.empty() && variables.size() <= kMostVariables &&
         search(terms, solver, constraints, variables.getArrayRef(), assignment);
}

} // namespace warpcheck::smt
