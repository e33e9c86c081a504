#pragma once

#include "analyzer/simt/exec/Path.h"
#include "analyzer/simt/judge/Context.h"
#include "analyzer/smt/Variables.h"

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
  Specializer(smt::Terms &terms, const smt::Assignment &assignment);
  Term operator()(Term term) { return rewrite(term); }

private:
  smt::Rewriter rewrite;
};

} // namespace warpcheck::simt
