// Branches and loops.
#include "analyzer/simt/Run.h"
#include "analyzer/smt/Integers.h"

#include <numeric>

namespace warpcheck::simt {
namespace {

// How far loops without synchronization run: while every input goes on, while only some do but a constant
// bounds the loop, and while only some do.
constexpr unsigned kMostCertainIterations = 2048;
constexpr unsigned kMostCountedIterations = 128;
constexpr unsigned kMostOpenIterations = 3;
// A synchronizing loop that is known to go on for longer leaps to near its end.
constexpr unsigned kLeapOfCountedLoop = 264;
constexpr unsigned kLeapOfOpenLoop = 48;
constexpr unsigned kIterationsAfterLeap = 64;
// Past this many steps, loops leap as soon as they can.
constexpr uint64_t kCostlyRun = 500000;

// An unknown grid ranges at least this far.
constexpr int64_t kLargestKnownGrid = 65534;

constexpr uint64_t kSlotsPerBlock = 1 << 16;

uint64_t orderOf(BlockId block) { return block * kSlotsPerBlock; }
bool isBackEdge(const Strand &strand) { return strand.order % kSlotsPerBlock != 0; }

bool sameIn(LaneMask lanes, const Lanes &a, const Lanes &b) {
  return a.identicalTo(b) || llvm::all_of(llvm::seq(kWarpSize), [&](unsigned lane) {
           return !hasLane(lanes, lane) || a[lane] == b[lane];
         });
}

/// Applies `function` lane by lane, or once if that is enough.
template <class Function>
Lanes zipLanes(LaneMask lanes, const Lanes &a, const Lanes &b, Function function) {
  if (a.isUniform() && b.isUniform())
    return Lanes(function(a[0], b[0]));
  return Lanes::generate(lanes, [&](unsigned lane) { return function(a[lane], b[lane]); });
}

LaneMask lanesWhere(LaneMask lanes, const Lanes &value, llvm::function_ref<bool(Term)> test) {
  if (value.isUniform())
    return test(value[0]) ? lanes : 0;
  LaneMask result = 0;
  for (const unsigned lane : EachLane{lanes})
    result |= test(value[lane]) ? laneBit(lane) : 0;
  return result;
}

Term commonPart(smt::Terms &terms, Term a, Term b) {
  const auto others = smt::conjunctsOf(b);
  auto parts = smt::conjunctsOf(a);
  llvm::erase_if(parts, [&](Term part) { return !llvm::is_contained(others, part); });
  return terms.all(parts);
}

bool isPossible(Term condition) { return !condition.isFalse(); }

} // namespace

void Run::branch(Warp &warp, const Strand &strand) {
  const model::Block &block = kernel.blocks[strand.block];
  const BranchKind kind = plan.blocks[strand.block].branch;
  if (block.traps && strand.guard.isTrue()) {
    stop(End::Trapped);
  } else if (block.successors.size() != 2 || kind == BranchKind::Skipped) {
    const BlockId next = block.successors.size() == 1 ? block.successors[0] : block.postDominator;
    if (block.successors.empty() || next == kNone)
      exit(warp, strand.lanes, strand.block);
    else
      follow(warp, strand.block, next, strand.lanes, strand.guard);
  } else if (const Lanes condition = read(warp, block.condition);
             kind == BranchKind::Deciding || condition.isConstant()) {
    const LaneMask taken = condition.isConstant() ? lanesWhere(strand.lanes, condition, isPossible)
                                                  : decide(warp, strand, condition);
    if (kind == BranchKind::Deciding)
      trace.steps[warp.index].push_back({kNone, strand.block, strand.lanes, taken, now});
    follow(warp, strand.block, block.successors[0], taken, strand.guard);
    follow(warp, strand.block, block.successors[1], strand.lanes & ~taken, strand.guard);
  } else {
    predicate(warp, strand, condition);
  }
}

void Run::predicate(Warp &warp, const Strand &strand, const Lanes &condition) {
  const model::Block &block = kernel.blocks[strand.block];

  for (const bool taken : {true, false}) {
    const Lanes guard = zipLanes(strand.lanes, strand.guard, condition, [&](Term outer, Term test) {
      if (const std::optional<bool> known = path.truthOf(test))
        return *known == taken ? outer : smt::kFalse;
      return terms.both(outer, taken ? test : terms.negate(test));
    });
    follow(warp, strand.block, block.successors[taken ? 0 : 1], lanesWhere(strand.lanes, guard, isPossible),
           guard);
  }
}

Fork Run::forkAt(const Warp &warp, BlockId block, unsigned lane) const {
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

LaneMask Run::decide(Warp &warp, const Strand &strand, const Lanes &condition) {
  const model::Block &block = kernel.blocks[strand.block];
  Fork fork = forkAt(warp, strand.block, firstLane(strand.lanes));
  fork.preferred = block.successors[0] != block.postDominator && !plan.blocks[block.successors[0]].onlyExits;
  if (block.loop != kNone)
    for (const bool taken : {true, false})
      if (!kernel.loops[block.loop].contains(block.successors[taken ? 0 : 1])) {
        fork.exit = taken;
        fork.preferred = !taken;
        fork.mustStay = fork.iteration == leaps[block.loop];
        fork.sizesKnown = budget.spent() < kCostlyRun && llvm::all_of(
                                                             variablesOf(condition[firstLane(strand.lanes)]),
                                                             [](const smt::Node *variable) {
                                                               return variable->traits == smt::kBlockIndex &&
                                                                      variable->range.hi < kLargestKnownGrid;
                                                             });
      }
  const LaneMask taken = steering.decide(path, fork, condition, strand.lanes);
  warp.lastFork = (uint64_t{strand.block} << 1) | (taken != 0 ? 1 : 0);
  budget.spend(kWarpSize);
  return taken;
}

void Run::follow(Warp &warp, BlockId from, BlockId to, LaneMask lanes, const Lanes &guard) {
  if (lanes == 0)
    return;
  Strand strand{to, 0, lanes, guard, orderOf(to)};
  const uint32_t loop = kernel.blocks[to].loop;
  const bool toHeader = loop != kNone && kernel.loops[loop].header == to;
  if (toHeader && kernel.loops[loop].contains(from)) {
    // After the whole body, and before the back edge of any loop around it.
    strand.order = orderOf(kernel.loops[loop].last) + kSlotsPerBlock - 1 - plan.loops[loop].depth;
  } else if (toHeader) {
    LoopState &state = warp.loops[loop];
    for (const unsigned lane : EachLane{lanes})
      state.iteration[lane] = 0;
    state.guardedIterations = 0;
    state.flagsSeen = flagChanges;
  }
  llvm::SmallVector<Lanes, 8> phis;
  const auto &predecessors = kernel.blocks[to].predecessors;
  if (const size_t edge = llvm::find(predecessors, from) - predecessors.begin(); edge < predecessors.size())
    for (const OpId phi : plan.blocks[to].phis)
      phis.push_back(operand(warp, phi, edge));
  enter(warp, std::move(strand), phis);
}

/// Makes `strand` ready, merged with the one that is already at its place.
void Run::enter(Warp &warp, Strand strand, llvm::ArrayRef<Lanes> phis) {
  const auto place = [](const Strand &each) { return std::pair(each.order, each.next); };
  const auto position =
      llvm::find_if(warp.ready, [&](const Strand &each) { return place(each) <= place(strand); });
  const bool merges = position != warp.ready.end() && place(*position) == place(strand);
  const LaneMask both = merges ? position->lanes & strand.lanes : 0;
  for (const auto [value, phi] : llvm::zip_first(phis, plan.blocks[strand.block].phis)) {
    const Lanes &old = read(warp, phi);
    if (both == 0 || old.identicalTo(value)) {
      write(warp, phi, value, strand.lanes);
      continue;
    }
    const auto merged = [&](unsigned lane) {
      if (!hasLane(both, lane))
        return value[lane];
      // The two guards exclude each other, so one part in which they differ tells the paths apart.
      const auto earlier = smt::conjunctsOf(position->guard[lane]);
      auto parts = smt::conjunctsOf(strand.guard[lane]);
      llvm::erase_if(parts, [&](Term part) { return llvm::is_contained(earlier, part); });
      const auto *telling =
          llvm::find_if(parts, [&](Term part) { return llvm::is_contained(earlier, terms.negate(part)); });
      return machine.bounded(
          terms.ite(telling != parts.end() ? *telling : terms.all(parts), value[lane], old[lane]));
    };
    const bool uniform = both == strand.lanes && value.isUniform() && old.isUniform() &&
                         strand.guard.isUniform() && position->guard.isUniform();
    write(warp, phi, uniform ? Lanes(merged(firstLane(both))) : Lanes::generate(strand.lanes, merged),
          strand.lanes);
  }
  if (!merges) {
    warp.ready.insert(position, std::move(strand));
    return;
  }
  join(*position, strand);
}

void Run::join(Strand &into, const Strand &strand) {
  const LaneMask both = into.lanes & strand.lanes;
  const BlockPlan &planned = plan.blocks[strand.block];
  const bool restored = strand.next == 0 && (planned.unguarded || planned.sameGuardAs != kNone);
  // A guard that will be restored need not be exact, but the phis of a third strand rely on what it implies.
  if ((!restored || !planned.phis.empty()) && !into.guard.identicalTo(strand.guard)) {
    const auto joined = [&](unsigned lane) {
      if (!hasLane(both, lane))
        return hasLane(strand.lanes, lane) ? strand.guard[lane] : into.guard[lane];
      return restored ? commonPart(terms, into.guard[lane], strand.guard[lane])
                      : terms.either(into.guard[lane], strand.guard[lane]);
    };
    const bool uniform = into.lanes == strand.lanes && into.guard.isUniform() && strand.guard.isUniform();
    into.guard =
        uniform ? Lanes(joined(firstLane(both))) : Lanes::generate(into.lanes | strand.lanes, joined);
  }
  into.lanes |= strand.lanes;
}

/// Whether the strand goes on into its block now.
bool Run::beginBlock(Warp &warp, Strand &strand) {
  const BlockPlan &planned = plan.blocks[strand.block];
  const uint32_t loop = kernel.blocks[strand.block].loop;
  if (planned.unguarded)
    strand.guard = Lanes(smt::kTrue);
  else if (planned.sameGuardAs != kNone)
    if (const auto saved = warp.guards.find(planned.sameGuardAs); saved != warp.guards.end())
      strand.guard = saved->second.value;
  if (isBackEdge(strand) && !repeatLoop(warp, strand))
    return false;
  if (loop != kNone && kernel.loops[loop].header == strand.block)
    warp.loops[loop].guard = strand.guard;
  if (planned.keepsGuard)
    assign(warp, warp.guards[strand.block], strand.guard, strand.lanes);
  return true;
}

unsigned Run::firstLeap(uint32_t loop) const {
  if (plan.hasPhases || plan.loops[loop].polls)
    return kNone;
  return plan.loops[loop].counted ? kLeapOfCountedLoop : kLeapOfOpenLoop;
}

bool Run::repeatLoop(Warp &warp, Strand &strand) {
  const uint32_t loop = kernel.blocks[strand.block].loop;
  const LoopPlan &planned = plan.loops[loop];
  LoopState &state = warp.loops[loop];
  strand.order = orderOf(strand.block);
  for (const unsigned lane : EachLane{strand.lanes})
    ++state.iteration[lane];
  const unsigned iteration = state.iteration[firstLane(strand.lanes)];
  const bool certain =
      lanesWhere(strand.lanes, strand.guard, [](Term guard) { return !guard.isTrue(); }) == 0;
  if (planned.polls && certain && std::exchange(state.flagsSeen, flagChanges) == flagChanges &&
      llvm::none_of(warp.ready, [&](const Strand &other) { return (other.lanes & strand.lanes) != 0; })) {
    warp.parked.push_back({strand, kNone, now});
    return false;
  }
  if (planned.synchronizes) {
    leapLoop(warp, strand, loop);
    return !ending;
  }
  if (!sameIn(strand.lanes, strand.guard, state.guard))
    ++state.guardedIterations;
  const unsigned open = planned.depth >= 2 ? kMostOpenIterations - 1 : kMostOpenIterations;
  if (iteration < kMostCertainIterations &&
      state.guardedIterations < (planned.counted ? kMostCountedIterations : open))
    return true;
  if (certain && iteration >= kMostCertainIterations && planned.iterationsDiffer)
    context.hazards.gaps.try_emplace("a loop is known to go on for longer than it was run",
                                     kernel.blocks[strand.block].site);
  cutLoop(warp, strand, loop);
  return false;
}

/// Sends the lanes that would go on to the loop's exits. What the loop computes is then approximate for them.
void Run::cutLoop(Warp &warp, const Strand &strand, uint32_t loop) {
  const auto &exits = plan.loops[loop].exits;
  if (exits.empty())
    exit(warp, strand.lanes, strand.block);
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
        phis.push_back(read(warp, source));
        continue;
      }
      phis.push_back(zipLanes(strand.lanes, strand.guard, read(warp, source), [&](Term going, Term last) {
        if (op.has(model::kFloat))
          return machine.data({going, last, Term::constant(phi)}, op.width);
        return machine.approximation(going, {last, Term::constant(phi)}, Machine::rangeOf(op.width));
      }));
    }
    enter(warp, {to, 0, strand.lanes, guard, orderOf(to)}, phis);
  }
}

/// Far into a long loop, moves its counters on by an unknown number of periods, so that it can end and the
/// code after it runs. A period is a multiple of every ring's length, so stages and parities carry on as they
/// were.
void Run::leapLoop(Warp &warp, const Strand &strand, uint32_t loop) {
  unsigned &leap = leaps[loop];
  const unsigned period = plan.stages <= 2 ? 4 : 2 * plan.stages;
  LoopState &state = warp.loops[loop];
  const unsigned iteration = state.iteration[firstLane(strand.lanes)];
  const std::vector<OpId> &phis = plan.blocks[strand.block].phis;
  if (leap == kNone)
    return;
  // A block barrier keeps all warps within an iteration of each other, so they all see the earlier leap in
  // time.
  if (budget.spent() > kCostlyRun && warp.lastBarrier[firstLane(strand.lanes)] != kNone) {
    const Op &barrier = kernel.ops[warp.lastBarrier[firstLane(strand.lanes)]];
    if (barrier.kind == model::OpKind::Barrier && kernel.loops[loop].contains(barrier.block))
      leap = std::min(leap, iteration + (2 * period) + 2);
  }
  if (iteration == leap - (2 * period))
    state.earlierPhis.clear();
  if (iteration == leap - (2 * period) || iteration == leap - period)
    for (const OpId phi : phis)
      state.earlierPhis.push_back(read(warp, phi));
  if (iteration > leap + kIterationsAfterLeap) {
    context.hazards.gaps.try_emplace("no way out of this loop was found", kernel.blocks[strand.block].site);
    stop(End::Stopped);
  }
  if (iteration != leap || state.earlierPhis.size() != 2 * phis.size())
    return;
  constexpr smt::Range kPeriods{0, 1 << 24};
  const Term periods = terms.opaque(
      -2, Term::constant(forkAt(warp, strand.block, firstLane(strand.lanes)).instance), kPeriods);
  for (const auto [index, phi] : llvm::enumerate(phis)) {
    const Op &op = kernel.ops[phi];
    const Lanes current = read(warp, phi);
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
    write(warp, phi, Lanes::generate(strand.lanes, leapt), strand.lanes);
  }
}

void Run::exit(Warp &warp, LaneMask lanes, BlockId from) {
  for (const Strand &other : warp.ready)
    lanes &= ~other.lanes;
  ++now;
  warp.live &= ~lanes;
  warp.exitedSinceBarrier |= lanes;
  publish(warp, lanes, departures[warp.rank].seen);
  departures[warp.rank].site = kernel.blocks[from].site;
}

} // namespace warpcheck::simt
