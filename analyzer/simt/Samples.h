#pragma once

#include "analyzer/simt/Context.h"
#include "analyzer/simt/Path.h"

namespace warpcheck::simt {

/// A few solutions of the path that differ in kind: the smallest inputs, ragged ones, and large ones.
std::vector<smt::Assignment> samples(const Context &context, const Path &path,
                                     llvm::ArrayRef<const smt::Node *> variables);

/// Combinations of the arguments' three smallest values, as far as the path allows them.
std::vector<smt::Assignment> smallSamples(const Context &context, const Path &path,
                                          llvm::ArrayRef<const smt::Node *> variables);

/// Puts the values of one assignment in place of arguments and block indices, and leaves data open. Equal
/// computations on what then are equal addresses become equal terms.
class Specializer {
public:
  Specializer(smt::Terms &terms, const smt::Assignment &assignment)
      : valueOf(assignment), rewrite(terms, true) {}
  Term operator()(Term term);

private:
  smt::Evaluator valueOf;
  smt::Rewriter rewrite;
  llvm::DenseSet<const smt::Node *> seen;
};

/// The symbols, opaque values and loads that `roots` depend on.
std::vector<const smt::Node *> variablesOf(llvm::ArrayRef<Term> roots);

} // namespace warpcheck::simt
