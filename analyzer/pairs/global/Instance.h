#pragma once

#include "analyzer/pairs/global/Accesses.h"
#include "analyzer/pairs/global/Samples.h"

namespace warpcheck::pairs {

/// The terms of two threads under one sample.
///
/// The second thread's indices become the first's plus a distance. Addresses that are alike then differ by
/// those distances alone, where the solver would otherwise try every block.
class Instance {
public:
  /// Both threads are in `loops`.
  Instance(TwoThreads &threads, const Buffers &buffers, const Samples::Values &values,
           llvm::ArrayRef<const Node *> strides, llvm::ArrayRef<uint32_t> loops);

  Term operator()(Term term) { return (*usual)(term); }
  /// The same with another value for one stride.
  smt::Rewriter varying(const Node *stride) const;
  /// The same with the strides left open.
  Term withOpenStrides(Term term) const { return rewriter({})(term); }
  /// With any further input at some value that tells elements apart.
  Term closed(Term term);

  std::vector<Term> facts; ///< that keep the second thread in the launch

private:
  smt::Rewriter rewriter(llvm::ArrayRef<const Node *> fixedStrides, const Node *changed = nullptr) const;
  void split(Term index, Term limit);

  TwoThreads &threads;
  const Buffers &buffers;
  llvm::ArrayRef<const Node *> strides;
  std::vector<std::pair<const Node *, Term>> replacements;
  std::optional<smt::Rewriter> usual;
};

} // namespace warpcheck::pairs
