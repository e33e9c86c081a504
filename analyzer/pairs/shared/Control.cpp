#include "analyzer/pairs/shared/Control.h"

#include "analyzer/pairs/shared/Thread.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warpcheck::proof {

Term given(smt::Terms &terms, Term known, Term condition) {
  if (condition.isConstant() || known.isConstant())
    return condition;
  const llvm::SmallVector<Term, 8> holding = smt::conjunctsOf(known);
  llvm::SmallVector<Term, 8> open = smt::conjunctsOf(condition);
  llvm::erase_if(open, [&](Term conjunct) { return llvm::is_contained(holding, conjunct); });
  return terms.all(open);
}

Control::Control(Thread &thread)
    : thread(thread), team(thread.team), terms(team.terms), kernel(team.kernel) {}

Term Control::comesTo(BlockId node, const Frame &frame) {
  const BlockId start = frame.loop == kNone ? 0 : kernel.loops[frame.loop].header;
  if (node == start)
    return smt::kTrue;
  if (const auto known = arrivals.find({node, &frame}); known != arrivals.end())
    return known->second;
  // From the top down, so that a long chain of blocks needs no deep recursion.
  llvm::SmallVector<BlockId> chain;
  for (BlockId block = node; block != start && !arrivals.contains({block, &frame});
       block = kernel.blocks[block].dominator)
    if (const uint32_t inner = team.outline.loopWithin(frame.loop, block);
        inner == kNone || kernel.loops[inner].header == block)
      chain.push_back(block);
  const llvm::SaveAndRestore deeper(team.depth, team.depth + 1);
  for (const BlockId block : llvm::reverse(chain)) {
    Term condition = smt::kFalse;
    if (const BlockId twin = team.outline.twinOf(block, frame.loop); twin != kNone)
      condition = comesTo(twin, frame);
    else
      for (const BlockId from : kernel.blocks[block].predecessors)
        if (from < block)
          condition = terms.either(condition, takes(from, block, frame));
    arrivals[{block, &frame}] = condition;
  }
  return arrivals.lookup({node, &frame});
}

llvm::SmallVector<Control::Route, 1> Control::routes(BlockId from, BlockId to, const Frame &frame) {
  const uint32_t inner = team.outline.loopWithin(frame.loop, from);
  Term condition = comesTo(inner == kNone ? from : kernel.loops[inner].header, frame);
  if (condition.isFalse())
    return {};
  if (inner == kNone) {
    const model::Block &block = kernel.blocks[from];
    if (block.successors.size() == 2 && block.successors[0] != block.successors[1]) {
      const Term test = thread.valueOf(block.condition, frame);
      condition = terms.both(condition, to == block.successors[0] ? test : terms.negate(test));
    }
    return {{&frame, condition}};
  }
  llvm::SmallVector<Route, 1> found;
  const llvm::SmallVector<const Frame *, 1> candidates = thread.counters.lastIterations(inner, frame);
  for (const Frame *last : candidates) {
    for (const Route &route : routes(from, to, *last))
      found.push_back({route.source, terms.both(condition, route.condition)});
    if (last != candidates.back())
      condition = terms.both(condition, goesOn(*last));
  }
  return found;
}

Term Control::takes(BlockId from, BlockId to, const Frame &frame) {
  Term any = smt::kFalse;
  for (const Route &route : routes(from, to, frame))
    any = terms.either(any, route.condition);
  return any;
}

Term Control::goesOn(const Frame &frame) {
  const BlockId header = kernel.loops[frame.loop].header;
  Term any = smt::kFalse;
  for (const BlockId from : kernel.blocks[header].predecessors)
    if (from >= header)
      any = terms.either(any, takes(from, header, frame));
  return any;
}

Term Control::departs(BlockId end, const Frame &frame) {
  Term any = smt::kFalse;
  for (const auto &[from, to] : team.outline.departures)
    if (from < end && (frame.loop == kNone || kernel.loops[frame.loop].contains(from)))
      any = terms.either(any, takes(from, to, frame));
  return any;
}

Term Control::merge(OpId phi, const Frame &frame, bool ofBackEdges) {
  const model::Op &op = kernel.ops[phi];
  llvm::SmallVector<std::pair<OpId, Route>, 2> ways;
  for (const auto [from, operand] : llvm::zip(kernel.blocks[op.block].predecessors, op.operands))
    if ((from >= op.block) == ofBackEdges)
      for (const Route &route : routes(from, op.block, frame))
        if (!route.condition.isFalse())
          ways.emplace_back(operand, route);
  if (ways.empty())
    return {};
  // What all ways demand holds wherever the phi is run, and would make it seem to differ between threads.
  llvm::SmallVector<Term, 8> common = smt::conjunctsOf(ways.front().second.condition);
  for (const Route &route : llvm::make_second_range(llvm::drop_begin(ways))) {
    const llvm::SmallVector<Term, 8> own = smt::conjunctsOf(route.condition);
    llvm::erase_if(common, [&](Term conjunct) { return !llvm::is_contained(own, conjunct); });
  }
  const Term known = terms.all(common);
  Term value = thread.valueOf(ways.back().first, *ways.back().second.source);
  for (const auto &[operand, route] : llvm::drop_begin(llvm::reverse(ways)))
    value = terms.ite(given(terms, known, route.condition), thread.valueOf(operand, *route.source), value);
  return value;
}

Term Control::asserted(BlockId block, const Frame &frame) {
  Term all = smt::kTrue;
  for (; team.outline.mayTrap && block != kNone; block = kernel.blocks[block].dominator)
    if (kernel.blocks[block].loop == frame.loop)
      for (const OpId condition : team.outline.assertions[block])
        all = terms.both(all, thread.valueOf(condition, frame));
  return all;
}

/// The test at a loop's head mostly implies the one before it, which would only double the query.
Term Control::begins(const Frame &frame) {
  Term condition = reaches(kernel.loops[frame.loop].header, *frame.parent);
  if (frame.iteration.isConstant()) {
    for (int64_t back = 1; back <= frame.iteration.offset; ++back)
      condition = terms.both(condition, goesOn(team.frames.next(frame, -back)));
  } else if (!team.outline.testsFirst(frame.loop) || !thread.counters.isCounted(frame.loop, *frame.parent)) {
    condition = terms.both(condition,
                           terms.either(terms.eq(frame.iteration, {}), goesOn(team.frames.next(frame, -1))));
  }
  return condition;
}

Term Control::reaches(BlockId block, const Frame &frame) {
  if (const auto known = reached.find({block, &frame}); known != reached.end())
    return known->second;
  const Term condition = terms.all(
      {frame.loop == kNone ? smt::kTrue : begins(frame), comesTo(block, frame), asserted(block, frame)});
  return reached[{block, &frame}] = condition;
}

} // namespace warpcheck::proof
