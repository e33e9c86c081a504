#pragma once

#include "analyzer/pairs/global/TwoThreads.h"
#include "analyzer/publication/Order.h"

namespace warpcheck::pairs {

/// When two threads of a block can run two operations with no barrier between them.
///
/// Barriers are taken to be uniform, so threads in one interval are in the same iteration of each loop that
/// has one, or on the two sides of its back edge. Where a barrier may or may not lie between, it counts: the
/// conditions are sufficient, as a witness needs them.
class Intervals {
public:
  Intervals(TwoThreads &threads, const publication::Order &order);

  /// For `a` in the first thread and `b` in the second.
  Term leaveUnordered(OpId a, OpId b);

private:
  using Loops = llvm::SmallVector<uint32_t, 4>;
  /// An operation in one of the two threads.
  struct End {
    OpId op;
    bool isSecond;
  };

  Term in(End end, Term term) { return end.isSecond ? threads.second(term) : term; }
  bool isIn(uint32_t loop, OpId id) const { return kernel.loops[loop].contains(kernel.ops[id].block); }
  bool separates(OpId barrier, OpId a, OpId b) const {
    return order.precedes(barrier, a) != order.precedes(barrier, b);
  }
  Loops synchronizingLoopsAround(OpId id) const;
  Term isPassedBy(OpId barrier, End end, std::optional<uint32_t> loopAhead = std::nullopt);
  Term isInLastIteration(End end, uint32_t loop);
  Term isAtEdge(End end, size_t depth, bool leaves);
  Term inSameIteration(End a, End b, size_t depth);
  Term acrossBackEdge(End earlier, End later, size_t depth);

  TwoThreads &threads;
  const model::Kernel &kernel;
  const publication::Order &order;
  std::vector<OpId> barriers;
  std::vector<OpId> warpMeetings;
};

} // namespace warpcheck::pairs
