#include "analyzer/pairs/global/TwoThreads.h"

#include "analyzer/model/ControlFlow.h"

namespace warpcheck::pairs {
namespace {

bool isInLoopsOf(const model::Kernel &kernel, BlockId block, BlockId other) {
  const uint32_t loop = kernel.blocks[other].loop;
  return loop == kNone || kernel.loops[loop].contains(block);
}

} // namespace

TwoThreads::TwoThreads(const ranges::Dataflow &flow, const model::Launch *launch, const Options &options)
    : flow(flow), kernel(flow.kernel), launch(launch),
      first(flow, launch, options, ranges::Thread::Fidelity::Value), terms(first.terms),
      renaming(terms, true) {
  // With no launch, the sizes of the grid and the block are symbols that nothing else marks as inputs.
  for (const Term extent : extents())
    seen.insert(extent.base);
}

Term TwoThreads::second(Term term) {
  smt::walk(term, [&](const Node &node) {
    if (!seen.insert(&node).second)
      return false;
    if (node.kind == smt::Kind::Symbol && (node.traits & (smt::kArgument | smt::kGlobalPointer)) == 0)
      renaming.replace(&node, terms.symbol(node.name, node.range, node.traits));
    return true;
  });
  return renaming(term);
}

bool dependsOn(Term term, Term symbol) {
  bool found = false;
  smt::walk(term, [&](const Node &node) { return !(found |= &node == symbol.base); });
  return found;
}

bool TwoThreads::isSameInBlock(Term term) {
  bool isSame = true;
  smt::walk(term, [&](const Node &node) {
    return isSame &=
           node.kind != smt::Kind::Symbol || (node.traits & smt::kBlockIndex) != 0 || isInput(&node);
  });
  return isSame;
}

bool TwoThreads::usesEndedLoop(llvm::ArrayRef<Term> used, BlockId block) {
  for (const auto [number, loop] : llvm::enumerate(kernel.loops))
    if (loop.last < block &&
        llvm::any_of(
            used, [&](Term term) { return !term.isConstant() && dependsOn(term, first.counter(number)); }))
      return true;
  return false;
}

/// Code that is always left again adds no condition, so a loop that has ended is of no account, unless a
/// value of its last iteration is in use.
std::vector<Term> TwoThreads::guardsOf(OpId id, Term subject) {
  const BlockId start = kernel.ops[id].block;
  std::vector<Term> guards{subject};
  for (BlockId at = start; at != 0;) {
    BlockId highest = at;
    for (BlockId above = kernel.blocks[at].dominator;
         highest != 0 && model::postDominates(kernel, at, above) && isInLoopsOf(kernel, above, at);
         above = kernel.blocks[above].dominator)
      highest = above;
    if (highest == at)
      guards.push_back(first.local(at));
    at = highest == at ? kernel.blocks[at].dominator : highest;
  }
  if (usesEndedLoop(guards, start)) {
    guards.clear();
    first.addGuards(start, guards);
    return guards;
  }
  guards.erase(guards.begin());
  for (BlockId at = start; at != kNone; at = at == 0 ? kNone : kernel.blocks[at].dominator)
    for (const OpId op : kernel.blocks[at].ops)
      if (kernel.ops[op].kind == model::OpKind::Assume)
        if (const Term fact = terms.ne(first.value(kernel.ops[op].condition()), smt::kFalse);
            !fact.has(smt::kApproximate | smt::kData))
          guards.push_back(fact);
  return guards;
}

std::array<Term, 6> TwoThreads::extents() const {
  return {first.gridSize(0),  first.gridSize(1),  first.gridSize(2),
          first.blockSize(0), first.blockSize(1), first.blockSize(2)};
}

Term TwoThreads::inSameBlock() {
  return terms.all({areEqual(first.blockId(0)), areEqual(first.blockId(1)), areEqual(first.blockId(2))});
}

Term TwoThreads::inSameWarp() {
  return areEqual(terms.floorDiv(first.flatThreadId(), Term::constant(model::kWarpSize)));
}

Term TwoThreads::haveSameThreadId() {
  return terms.all({areEqual(first.threadId(0)), areEqual(first.threadId(1)), areEqual(first.threadId(2))});
}

} // namespace warpcheck::pairs
