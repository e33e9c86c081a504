#include "analyzer/simt/exec/Loops.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::simt {
namespace {

/// A loop that runs up to such arguments ends soon, and its last iterations show whether the limit is
/// right.
bool hasStatedLimits(const Path &path, Term guard) {
  return llvm::all_of(smt::variablesOf(guard), [&](const smt::Node *variable) {
    return variable->traits == smt::kArgument && path.statedLimit(*variable) <= kLargestDynamicShared / 4;
  });
}

} // namespace

bool Loops::repeat(Warp &warp, Strand &strand) {
  const uint32_t loop = kernel.blocks[strand.block].loop;
  const LoopPlan &planned = plan.loops[loop];
  LoopState &state = warp.loops[loop];
  strand.order = Strands::orderOf(strand.block);
  for (const unsigned lane : EachLane{strand.lanes})
    ++state.iteration[lane];
  const bool certain =
      lanesWhere(strand.lanes, strand.guard, [](Term guard) { return !guard.isTrue(); }) == 0;
  if (planned.polls && certain &&
      std::exchange(state.flagsSeen, accesses.flagChanges()) == accesses.flagChanges() &&
      llvm::none_of(warp.ready, [&](const Strand &other) { return (other.lanes & strand.lanes) != 0; })) {
    warp.parked.push_back({strand, kNone, trace.now});
    return false;
  }
  if (planned.synchronizes) {
    leapLoop(warp, strand, loop);
    return !ending;
  }
  if (!sameIn(strand.lanes, strand.guard, state.guard))
    ++state.guardedIterations;
  // Further iterations of a loop that repeats would reach nothing new, so it is not among the shortened ones.
  const unsigned ofNest = ++warp.loops[planned.nest].nestIterations;
  if (planned.period == 0 || excursion.beyond(state.iteration[firstLane(strand.lanes)]) < planned.period ||
      ledger.allows(limits::kRepeatingIterations, ofNest, kernel.blocks[strand.block].site)) {
    if (mayGoOn(warp, strand, loop, certain))
      return true;
    reach.shortenedLoops.set(loop);
  }
  cutLoop(warp, strand, loop);
  return false;
}

/// For a loop that does not synchronize. `certain` says that every input reaches the next iteration.
bool Loops::mayGoOn(const Warp &warp, const Strand &strand, uint32_t loop, bool certain) {
  const LoopPlan &planned = plan.loops[loop];
  const LoopState &state = warp.loops[loop];
  const model::SiteId site = kernel.blocks[strand.block].site;
  if (!ledger.allows(limits::kCertainIterations, excursion.beyond(state.iteration[firstLane(strand.lanes)]),
                     site)) {
    if (certain && planned.iterationsDiffer)
      ledger.record(Reason::LongLoop, site);
    return false;
  }
  const model::Limit &open = planned.depth >= 2 ? limits::kDeepOpenIterations : limits::kOpenIterations;
  const bool counted = planned.counted || (planned.iterationsDiffer && budget.isCheapSoFar() &&
                                           (state.iteration[firstLane(strand.lanes)] < planned.period ||
                                            hasStatedLimits(path, strand.guard[firstLane(strand.lanes)])));
  return ledger.allows(counted ? limits::kCountedIterations : open, excursion.beyond(state.guardedIterations),
                       site);
}

/// A leap is decided two periods ahead, since it takes its steps from them.
void Loops::planLeap(const Warp &warp, const Strand &strand, uint32_t loop, unsigned period) {
  const unsigned lane = firstLane(strand.lanes);
  if (warp.loops[loop].iteration[lane] < excursion.iterations)
    return;
  const unsigned soonest = warp.loops[loop].iteration[lane] + (2 * period);
  const model::SiteId site = kernel.blocks[strand.block].site;
  unsigned &leap = leaps[loop];
  if (leap == kNone &&
      !ledger.allows(plan.loops[loop].counted ? limits::kLeapOfCountedLoop : limits::kLeapOfOpenLoop, soonest,
                     site))
    leap = soonest;
  // A block barrier keeps all warps within an iteration of each other, so they all see the earlier leap in
  // time.
  if (budget.spent() > kCostlyRun && warp.lastBarrier[lane] != kNone)
    if (const Op &barrier = kernel.ops[warp.lastBarrier[lane]];
        barrier.kind == OpKind::Barrier && kernel.loops[loop].contains(barrier.block))
      leap = std::min(leap, soonest + 2);
}

/// Sends the lanes that would go on to the loop's exits. What the loop computes is then approximate for them.
void Loops::cutLoop(Warp &warp, const Strand &strand, uint32_t loop) {
  const auto &exits = plan.loops[loop].exits;
  if (exits.empty())
    strands.exit(warp, strand.lanes, strand.block);
  Lanes remaining = strand.guard;
  for (const auto [index, edge] : llvm::enumerate(exits)) {
    const auto [from, to] = edge;
    Lanes guard = remaining;
    if (index + 1 < exits.size()) {
      const auto chosen = [&](Term going) {
        return machine.approximation(going, Term::constant(to), {0, 1});
      };
      guard = zipLanes(strand.lanes, remaining, strand.guard,
                       [&](Term left, Term going) { return terms.both(left, chosen(going)); });
      remaining = zipLanes(strand.lanes, remaining, strand.guard, [&](Term left, Term going) {
        return terms.both(left, terms.negate(chosen(going)));
      });
    }
    const auto &predecessors = kernel.blocks[to].predecessors;
    llvm::SmallVector<Lanes, 8> phis;
    for (const OpId phi : plan.blocks[to].phis) {
      const Op &op = kernel.ops[phi];
      const OpId source = op.operands[llvm::find(predecessors, from) - predecessors.begin()];
      const BlockId definer = kernel.ops[source].block;
      if (definer == kNone || !kernel.loops[loop].contains(definer)) {
        phis.push_back(warps.read(warp, source));
        continue;
      }
      phis.push_back(
          zipLanes(strand.lanes, strand.guard, warps.read(warp, source), [&](Term going, Term last) {
            if (op.has(model::kFloat))
              return machine.data({going, last, Term::constant(phi)}, op.width);
            return machine.approximation(going, {last, Term::constant(phi)}, Machine::rangeOf(op.width));
          }));
    }
    strands.enter(warp, {to, 0, strand.lanes, guard, Strands::orderOf(to)}, phis);
  }
}

/// Far into a long loop, moves its counters on by an unknown number of periods, so that it can end and the
/// code after it runs. A period is a multiple of every ring's length, so stages and parities carry on as they
/// were.
void Loops::leapLoop(Warp &warp, const Strand &strand, uint32_t loop) {
  if (plan.hasPhases || plan.loops[loop].polls)
    return;
  const unsigned period = plan.stages <= 2 ? 4 : 2 * plan.stages;
  LoopState &state = warp.loops[loop];
  const unsigned iteration = state.iteration[firstLane(strand.lanes)];
  const std::vector<OpId> &phis = plan.blocks[strand.block].phis;
  planLeap(warp, strand, loop, period);
  const unsigned leap = leaps[loop];
  if (leap == kNone)
    return;
  const model::SiteId site = kernel.blocks[strand.block].site;
  if (iteration == leap - (2 * period))
    state.earlierPhis.clear();
  if (iteration == leap - (2 * period) || iteration == leap - period)
    for (const OpId phi : phis)
      state.earlierPhis.push_back(warps.read(warp, phi));
  if (iteration > leap && !ledger.allows(limits::kIterationsAfterLeap, iteration - leap, site))
    ending.set(End::EndlessLoop);
  if (iteration != leap || state.earlierPhis.size() != 2 * phis.size())
    return;
  ledger.record(Reason::LoopLeapt, site);
  reach.shortenedLoops.set(loop);
  constexpr smt::Range kPeriods{0, 1 << 24};
  const Term periods = terms.opaque(
      -2, Term::constant(choices.forkAt(warp, strand.block, firstLane(strand.lanes)).instance), kPeriods);
  for (const auto [index, phi] : llvm::enumerate(phis)) {
    const Op &op = kernel.ops[phi];
    const Lanes current = warps.read(warp, phi);
    const auto leapt = [&](unsigned lane) {
      const Term last = state.earlierPhis[phis.size() + index][lane];
      const Term step = terms.sub(current[lane], last);
      if (step == terms.sub(last, state.earlierPhis[index][lane]))
        return terms.add(current[lane], terms.mul(periods, step));
      if (op.has(model::kFloat))
        return machine.data({current[lane], periods}, op.width);
      return terms.ite(
          terms.eq(periods, {}), current[lane],
          machine.approximation(terms.ne(periods, {}), current[lane], Machine::rangeOf(op.width)));
    };
    warps.write(warp, phi, Lanes::generate(strand.lanes, leapt), strand.lanes);
  }
  limitCopiesInFlight(warp, loop, terms.eq(periods, {}));
}

/// After a leap, the copies in flight are those of the iterations that it left out. Near the loop's end these
/// may have issued none, so the ones from before the leap cannot stand for them.
void Loops::limitCopiesInFlight(const Warp &warp, uint32_t loop, Term stays) {
  for (Access &access : trace.accesses) {
    if (access.completion != Completion::CopyGroup || access.firstThread != warp.thread(0) ||
        !kernel.loops[loop].contains(kernel.ops[access.op].block))
      continue;
    access.guard = Lanes::generate(access.lanes, [&](unsigned lane) {
      const uint32_t thread = warp.thread(lane);
      return trace.isOver(access, lane, thread, *trace.clockOf(thread), trace.now)
                 ? access.guard[lane]
                 : terms.both(access.guard[lane], stays);
    });
  }
}

} // namespace warpcheck::simt
