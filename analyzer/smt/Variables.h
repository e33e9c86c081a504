#pragma once

#include "analyzer/smt/Term.h"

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

} // namespace warpcheck::smt
