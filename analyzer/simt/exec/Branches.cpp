#include "analyzer/simt/exec/Branches.h"

#include "analyzer/smt/Variables.h"

namespace warpcheck::simt {
namespace {

// An unknown grid ranges at least this far.
constexpr int64_t kLargestKnownGrid = 65534;

bool indexesKnownGrid(const smt::Node *variable) {
  return variable->traits == smt::kBlockIndex && variable->range.hi < kLargestKnownGrid;
}

bool isPossible(Term condition) { return !condition.isFalse(); }

} // namespace

bool Branches::beginBlock(Warp &warp, Strand &strand) {
  const BlockPlan &planned = plan.blocks[strand.block];
  const uint32_t loop = kernel.blocks[strand.block].loop;
  if (planned.unguarded)
    strand.guard = Lanes(smt::kTrue);
  else if (planned.sameGuardAs != kNone)
    if (const auto saved = warp.guards.find(planned.sameGuardAs); saved != warp.guards.end())
      strand.guard = saved->second.value;
  if (Strands::isBackEdge(strand) && !loops.repeat(warp, strand))
    return false;
  if (loop != kNone && kernel.loops[loop].header == strand.block)
    warp.loops[loop].guard = strand.guard;
  if (planned.keepsGuard)
    Warps::assign(warp, warp.guards[strand.block], strand.guard, strand.lanes);
  return true;
}

void Branches::branch(Warp &warp, const Strand &strand) {
  const model::Block &block = kernel.blocks[strand.block];
  const BranchKind kind = plan.blocks[strand.block].branch;
  if (block.traps && strand.guard.isTrue()) {
    ending.set(End::Trapped);
  } else if (block.successors.size() != 2 || kind == BranchKind::Skipped) {
    const BlockId next = block.successors.size() == 1 ? block.successors[0] : block.postDominator;
    if (block.successors.empty() || next == kNone)
      strands.exit(warp, strand.lanes, strand.block);
    else
      strands.follow(warp, strand.block, next, strand.lanes, strand.guard);
  } else if (const Lanes condition = warps.read(warp, block.condition);
             kind == BranchKind::Deciding || condition.isConstant()) {
    const LaneMask taken = condition.isConstant() ? lanesWhere(strand.lanes, condition, isPossible)
                                                  : decide(warp, strand, condition);
    if (kind == BranchKind::Deciding)
      trace.steps[warp.index].push_back({kNone, strand.block, strand.lanes, taken, trace.now});
    strands.follow(warp, strand.block, block.successors[0], taken, strand.guard);
    strands.follow(warp, strand.block, block.successors[1], strand.lanes & ~taken, strand.guard);
  } else {
    predicate(warp, strand, condition);
  }
}

void Branches::predicate(Warp &warp, const Strand &strand, const Lanes &condition) {
  const model::Block &block = kernel.blocks[strand.block];

  for (const bool taken : {true, false}) {
    const Lanes guard = zipLanes(strand.lanes, strand.guard, condition, [&](Term outer, Term test) {
      if (const std::optional<bool> known = path.truthOf(test))
        return *known == taken ? outer : smt::kFalse;
      return terms.both(outer, taken ? test : terms.negate(test));
    });
    strands.follow(warp, strand.block, block.successors[taken ? 0 : 1],
                   lanesWhere(strand.lanes, guard, isPossible), guard);
  }
}

/// Blocks that feed each other's pipelines need equally many tiles, and the host rounds its counts for that.
bool Branches::isSharedByCluster(const Lanes &condition) const {
  return scenario.blocks() > 1 && plan.usesAsyncProxy && condition.isUniform() &&
         scenario.restsOnUntraced(condition[0]);
}

LaneMask Branches::decide(Warp &warp, const Strand &strand, const Lanes &condition) {
  const model::Block &block = kernel.blocks[strand.block];
  Fork fork = choices.forkAt(warp, strand.block, firstLane(strand.lanes));
  const std::pair<uint64_t, uint32_t> place{fork.instance, warp.thread(0) % warps.threadsPerBlock()};
  const bool isShared = isSharedByCluster(condition);
  if (const auto way = clusterWays.find(place); isShared && way != clusterWays.end()) {
    if (const Term same = way->second ? condition[0] : terms.negate(condition[0]);
        path.truthOf(same) != true) {
      ledger.record(Reason::ClusterInStep, block.site);
      choices.assume(strand, Lanes(same));
    }
    return way->second ? strand.lanes : 0;
  }
  fork.preferred = block.successors[0] != block.postDominator && !plan.blocks[block.successors[0]].onlyExits;
  if (block.loop != kNone)
    for (const bool taken : {true, false})
      if (!kernel.loops[block.loop].contains(block.successors[taken ? 0 : 1])) {
        fork.exit = taken;
        fork.preferred = !taken;
        fork.mustStay = loops.leapsAt(block.loop, fork.iteration);
        fork.sizesKnown =
            budget.spent() < Loops::kCostlyRun &&
            llvm::all_of(smt::variablesOf(condition[firstLane(strand.lanes)]), indexesKnownGrid);
      }
  const LaneMask taken = choices.decide(fork, condition, strand.lanes);
  if (isShared)
    clusterWays[place] = taken != 0;
  warp.lastFork = (uint64_t{strand.block} << 1) | (taken != 0 ? 1 : 0);
  budget.spend(kWarpSize);
  return taken;
}

} // namespace warpcheck::simt
