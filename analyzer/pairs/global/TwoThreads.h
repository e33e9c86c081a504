#pragma once

#include "analyzer/ranges/Thread.h"

namespace warpcheck::pairs {

using model::BlockId;
using model::kNone;
using model::OpId;
using smt::Node;
using smt::Term;

/// Any two threads of one launch, each at any iteration of each loop.
///
/// Terms are built once, for the first thread. The second is a renaming of them: it has its own ids, loop
/// counters and whatever was loaded through those, and shares the inputs.
class TwoThreads {
public:
  TwoThreads(const ranges::Dataflow &flow, const model::Launch *launch, const Options &options);

  const ranges::Dataflow &flow;
  const model::Kernel &kernel;
  const model::Launch *launch;
  ranges::Thread first;
  smt::Terms &terms;

  /// What `term` is in the second thread.
  Term second(Term term);
  /// Whether a variable is the same in all threads: an argument, a size of the launch, or what is loaded
  /// through those.
  bool isInput(const Node *variable) { return second({variable, 0}).base == variable; }
  /// Whether it is loaded from a place that depends on the thread, or computed from such data.
  bool isLoaded(const Node *variable) {
    return (variable->kind == smt::Kind::Opaque || (variable->traits & smt::kData) != 0) &&
           !isInput(variable);
  }
  bool isSameInBlock(Term term);

  /// The conditions under which the first thread reaches `id`, from which it computes `subject`.
  std::vector<Term> guardsOf(OpId id, Term subject = {});

  /// Of the grid and the block.
  std::array<Term, 6> extents() const;
  Term inSameBlock();
  Term inSameWarp();
  Term haveSameThreadId();

private:
  Term areEqual(Term term) { return terms.eq(term, second(term)); }
  bool usesEndedLoop(llvm::ArrayRef<Term> used, BlockId block);

  smt::Rewriter renaming;
  llvm::DenseSet<const Node *> seen;
};

/// Also through the address of a load.
bool dependsOn(Term term, Term symbol);

} // namespace warpcheck::pairs
