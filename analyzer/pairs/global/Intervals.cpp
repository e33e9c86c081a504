#include "analyzer/pairs/global/Intervals.h"

#include "analyzer/model/ControlFlow.h"

namespace warpcheck::pairs {

Intervals::Intervals(TwoThreads &threads, const publication::Order &order)
    : threads(threads), kernel(threads.kernel), order(order) {
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      if (const model::Op &op = kernel.ops[id]; op.is(model::kWarpCollective))
        warpMeetings.push_back(id);
      else if (op.is(model::kOrders | model::kUsesMbarrier) || op.kind == model::OpKind::Unmodelled)
        barriers.push_back(id);
}

Intervals::Loops Intervals::synchronizingLoopsAround(OpId id) const {
  Loops loops = model::loopsAround(kernel, kernel.ops[id].block);
  llvm::erase_if(loops, [&](uint32_t loop) {
    return llvm::none_of(barriers, [&](OpId barrier) { return isIn(loop, barrier); });
  });
  return loops;
}

/// That the thread does not run `barrier`, in its present iteration or in the next one of `loopAhead`.
Term Intervals::isPassedBy(OpId barrier, End end, std::optional<uint32_t> loopAhead) {
  const uint32_t loop = kernel.blocks[kernel.ops[barrier].block].loop;
  if (loop != kNone && !isIn(loop, end.op))
    return smt::kFalse;
  Term reached = threads.terms.all(threads.guardsOf(barrier));
  if (reached.has(smt::kApproximate | smt::kData))
    return smt::kFalse;
  if (loopAhead) {
    smt::Rewriter next(threads.terms, true);
    const Term counter = threads.first.counter(*loopAhead);
    next.replace(counter.base, counter.plus(1));
    reached = next(reached);
  }
  return in(end, threads.terms.negate(reached));
}

/// Shown by a barrier that every iteration runs, and that the next one would not reach.
Term Intervals::isInLastIteration(End end, uint32_t loop) {
  for (const OpId barrier : barriers)
    if (const BlockId block = kernel.ops[barrier].block;
        kernel.blocks[block].loop == loop && model::dominates(kernel, block, kernel.loops[loop].last))
      return isPassedBy(barrier, end, loop);
  return smt::kFalse;
}

/// That the thread is about to leave, or has just entered, the synchronizing loops below the first `depth`.
Term Intervals::isAtEdge(End end, size_t depth, bool leaves) {
  Term all = smt::kTrue;
  const Loops loops = synchronizingLoopsAround(end.op);
  for (const uint32_t loop : llvm::drop_begin(loops, depth))
    all = threads.terms.both(all, leaves ? isInLastIteration(end, loop)
                                         : threads.terms.eq(in(end, threads.first.counter(loop)), {}));
  return all;
}

Term Intervals::inSameIteration(End a, End b, size_t depth) {
  llvm::SmallVector<Term> parts{isAtEdge(a, depth, order.precedes(a.op, b.op)),
                                isAtEdge(b, depth, order.precedes(b.op, a.op))};
  for (const OpId barrier : barriers)
    if (separates(barrier, a.op, b.op) && !parts.back().isFalse())
      parts.push_back(isPassedBy(barrier, order.precedes(barrier, a.op) ? a : b));
  return threads.terms.all(parts);
}

Term Intervals::acrossBackEdge(End earlier, End later, size_t depth) {
  const uint32_t loop = synchronizingLoopsAround(earlier.op)[depth];
  if (llvm::any_of(barriers, [&](OpId barrier) {
        return isIn(loop, barrier) &&
               (order.precedes(earlier.op, barrier) || order.precedes(barrier, later.op));
      }))
    return smt::kFalse;
  const Term counter = threads.first.counter(loop);
  return threads.terms.all({threads.terms.eq(in(earlier, counter).plus(1), in(later, counter)),
                            isAtEdge(earlier, depth + 1, true), isAtEdge(later, depth + 1, false)});
}

Term Intervals::leaveUnordered(OpId a, OpId b) {
  smt::Terms &terms = threads.terms;
  const End one{a, false};
  const End other{b, true};
  Loops common = synchronizingLoopsAround(a);
  llvm::erase_if(common, [&](uint32_t loop) { return !isIn(loop, b); });
  Term unordered = inSameIteration(one, other, common.size());
  for (size_t depth = common.size(); depth-- > 0;) {
    const Term counter = threads.first.counter(common[depth]);
    unordered = terms.any({terms.both(terms.eq(counter, threads.second(counter)), unordered),
                           acrossBackEdge(one, other, depth), acrossBackEdge(other, one, depth)});
  }
  const Loops around = model::loopsAround(kernel, kernel.ops[a].block);
  const bool warpMeets = llvm::any_of(warpMeetings, [&](OpId meeting) {
    return separates(meeting, a, b) || (!around.empty() && isIn(around.front(), meeting));
  });
  return terms.both(unordered, terms.negate(warpMeets ? threads.inSameWarp() : threads.haveSameThreadId()));
}

} // namespace warpcheck::pairs
