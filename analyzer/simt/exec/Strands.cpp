#include "analyzer/simt/exec/Strands.h"

namespace warpcheck::simt {
namespace {

Term commonPart(smt::Terms &terms, Term a, Term b) {
  const auto others = smt::conjunctsOf(b);
  auto parts = smt::conjunctsOf(a);
  llvm::erase_if(parts, [&](Term part) { return !llvm::is_contained(others, part); });
  return terms.all(parts);
}

} // namespace

void Strands::follow(Warp &warp, BlockId from, BlockId to, LaneMask lanes, const Lanes &guard) {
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
    state.guardedIterations = state.nestIterations = 0;
    state.flagsSeen = accesses.flagChanges();
  }
  llvm::SmallVector<Lanes, 8> phis;
  const auto &predecessors = kernel.blocks[to].predecessors;
  if (const size_t edge = llvm::find(predecessors, from) - predecessors.begin(); edge < predecessors.size())
    for (const OpId phi : plan.blocks[to].phis)
      phis.push_back(warps.read(warp, kernel.ops[phi].operands[edge]));
  enter(warp, std::move(strand), phis);
}

void Strands::enter(Warp &warp, Strand strand, llvm::ArrayRef<Lanes> phis) {
  const auto place = [](const Strand &each) { return std::pair(each.order, each.next); };
  const auto position =
      llvm::find_if(warp.ready, [&](const Strand &each) { return place(each) <= place(strand); });
  const bool merges = position != warp.ready.end() && place(*position) == place(strand);
  const LaneMask both = merges ? position->lanes & strand.lanes : 0;
  for (const auto [value, phi] : llvm::zip_first(phis, plan.blocks[strand.block].phis)) {
    const Lanes &old = warps.read(warp, phi);
    if (both == 0 || old.identicalTo(value)) {
      warps.write(warp, phi, value, strand.lanes);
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
    warps.write(warp, phi, uniform ? Lanes(merged(firstLane(both))) : Lanes::generate(strand.lanes, merged),
                strand.lanes);
  }
  if (!merges) {
    warp.ready.insert(position, std::move(strand));
    return;
  }
  join(*position, strand);
}

void Strands::join(Strand &into, const Strand &strand) {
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

void Strands::exit(Warp &warp, LaneMask lanes, BlockId from) {
  for (const Strand &other : warp.ready)
    lanes &= ~other.lanes;
  ++trace.now;
  warp.live &= ~lanes;
  warp.exitedSinceBarrier |= lanes;
  order.publish(warp, lanes, trace.departures[warp.rank].seen);
  trace.departures[warp.rank].site = kernel.blocks[from].site;
}

} // namespace warpcheck::simt
