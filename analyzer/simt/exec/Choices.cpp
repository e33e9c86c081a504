#include "analyzer/simt/exec/Choices.h"

#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {

Fork Choices::forkAt(const Warp &warp, BlockId block, unsigned lane) const {
  Fork fork{
      .block = block, .instance = block, .lastBarrier = warp.lastBarrier[lane], .previous = warp.lastFork};
  const uint32_t innermost = kernel.blocks[block].loop;
  for (uint32_t loop = innermost; loop != kNone; loop = kernel.loops[loop].parent)
    fork.instance = smt::mix(fork.instance, warp.loops[loop].iteration[lane]);
  fork.instance >>= 1;
  if (innermost != kNone)
    fork.iteration = warp.loops[innermost].iteration[lane];
  return fork;
}

int64_t Choices::pin(const Warp &warp, OpId id, Role role, unsigned lane) {
  const Term value = warps.operand(warp, id, role)[lane];
  if (value.isConstant())
    return value.offset;
  const Term same = terms.eq(value, Term::constant(path.valueOf(value)));
  if (path.truthOf(same) != true) {
    Fork fork = forkAt(warp, kernel.ops[id].block, lane);
    fork.instance = smt::mix(fork.instance, smt::mix(id, warp.thread(lane)));
    navigator.pin(path, fork, same);
  }
  return path.valueOf(value);
}

void Choices::assume(const Strand &strand, const Lanes &condition) {
  if (condition.isTrue())
    return;
  llvm::SmallVector<Term, kWarpSize> facts;
  for (const unsigned lane : EachLane{strand.lanes})
    facts.push_back(terms.either(terms.negate(strand.guard[lane]), condition[lane]));
  const Term fact = terms.all(facts);
  const smt::Answer answer = path.steerTo(fact);
  if (answer == smt::Answer::Sat)
    path.addAsserted(fact);
  else if (answer == smt::Answer::Unsat)
    ending.set(End::Trapped);
  else
    path.doubtful.push_back(machine.approximation(terms.negate(fact), {}, {0, 1}));
}

} // namespace warpcheck::simt
