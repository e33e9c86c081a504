#pragma once

#include "analyzer/smt/Term.h"

#include <llvm/ADT/SetVector.h>

#include <set>
#include <vector>

namespace warpcheck::smt {

/// The symbols, opaque values and loads that `roots` depend on.
inline std::vector<const Node *> variablesOf(llvm::ArrayRef<Term> roots) {
  std::vector<const Node *> variables;
  walk(roots, [&](const Node &node) {
    if (node.isVariable())
      variables.push_back(&node);
    return !node.isVariable();
  });
  return variables;
}

/// Those that make up the size of `term`, which the ones that only choose between values do not.
inline std::vector<const Node *> magnitudesOf(Term term) {
  std::vector<const Node *> variables;
  llvm::SmallSetVector<const Node *, 16> nodes;
  if (!term.isConstant())
    nodes.insert(term.base);
  for (size_t next = 0; next < nodes.size(); ++next) {
    const Node &node = *nodes[next];
    if (node.isVariable())
      variables.push_back(&node);
    else
      for (const Term operand : node.operands.drop_front(node.kind == Kind::Ite ? 1 : 0))
        if (!operand.isConstant())
          nodes.insert(operand.base);
  }
  return variables;
}

inline std::set<const Node *> magnitudeSetOf(Term term) {
  const std::vector<const Node *> variables = magnitudesOf(term);
  return {variables.begin(), variables.end()};
}

inline bool contains(Term term, Kind kind) {
  bool found = false;
  walk(term, [&](const Node &node) {
    found |= node.kind == kind;
    return !found;
  });
  return found;
}

} // namespace warpcheck::smt
