#include "analyzer/simt/exec/Run.h"

#include "analyzer/simt/exec/AsyncOperations.h"
#include "analyzer/simt/exec/Barriers.h"
#include "analyzer/simt/exec/Branches.h"
#include "analyzer/simt/exec/ClusterBarrier.h"
#include "analyzer/simt/exec/Deadlock.h"
#include "analyzer/simt/exec/Products.h"
#include "analyzer/simt/exec/TensorMemory.h"

namespace warpcheck::simt {
namespace {

// A polling loop that has gone round this often with no flag changed is waiting for ever.
constexpr unsigned kMostIdleRounds = 70;

/// Steps each warp until it waits, and hands each operation to the part that owns its state.
///
/// One schedule has to stand for all. It can, because no part judges by the order of steps: races are told by
/// clocks, and barriers and mbarriers reject whatever another order could have paired differently.
class Scheduler : RunPart {
public:
  Scheduler(const RunPart &run, Navigator &navigator, bool peeksFail)
      : RunPart(run), choices(run, navigator), order(run), targets(run),
        accesses(run, choices, order, targets), collectives(run, choices, order),
        barriers(run, choices, order, accesses), cluster(run, order),
        mbarriers(run, choices, order, peeksFail), maps(run),
        async(run, choices, targets, accesses, mbarriers, maps), products(run, choices, order, accesses),
        tensorMemory(run, choices, order, accesses), strands(run, order, accesses),
        loops(run, choices, strands, accesses), branches(run, choices, strands, loops) {}

  void runToEnd();

private:
  bool advance(Warp &warp);
  bool wake(Warp &warp, bool forcing);
  bool wakeAnyway();
  void runStrand(Warp &warp, Strand strand);
  LaneMask execute(Warp &warp, const Strand &strand, OpId id);
  LaneMask closeGroups(Warp &warp, const Strand &strand, OpId id);

  Choices choices;
  MemoryOrder order;
  Targets targets;
  Accesses accesses;
  Collectives collectives;
  Barriers barriers;
  ClusterBarrier cluster;
  Mbarriers mbarriers;
  TensorMaps maps;
  AsyncOperations async;
  Products products;
  TensorMemory tensorMemory;
  Strands strands;
  Loops loops;
  Branches branches;
  unsigned idleRounds = 0;
  uint64_t completionsSeen = 0;
};

void Scheduler::runToEnd() {
  while (!ending) {
    bool moved = false;
    for (Warp &warp : warps)
      moved |= advance(warp);
    moved |= barriers.completeDue();
    if (moved || ending)
      continue;
    if (llvm::all_of(warps, [](const Warp &warp) { return warp.live == 0; })) {
      tensorMemory.requireAllFreed();
      ending.obey(observer.allExited());
      ending.set(End::Finished);
    } else if (!wakeAnyway()) {
      ending.set(Deadlock(*this, choices, collectives, mbarriers).explain());
    }
  }
  maps.inferSizes(mbarriers);
}

/// When nothing can move: ends the waits that only wait because this run chose to let them.
bool Scheduler::wakeAnyway() {
  if (mbarriers.completeOneUncounted() || barriers.completeOneThatLacksOnlyExited())
    return true;
  if (const uint64_t completions = barriers.completions() + async.completions();
      std::exchange(completionsSeen, completions) != completions)
    idleRounds = 0;
  return ++idleRounds <= kMostIdleRounds && llvm::any_of(warps, [&](Warp &warp) { return wake(warp, true); });
}

bool Scheduler::advance(Warp &warp) {
  bool moved = false;
  while (!ending && (!warp.ready.empty() || wake(warp, false))) {
    moved = true;
    Strand strand = std::move(warp.ready.back());
    warp.ready.pop_back();
    runStrand(warp, std::move(strand));
  }
  return moved;
}

/// Makes parked lanes ready where their wait is over.
bool Scheduler::wake(Warp &warp, bool forcing) {
  if (warp.parked.empty())
    return false;
  if (warp.released == 0)
    collectives.matchParked(warp);
  for (Parked &parked : warp.parked) {
    Strand &strand = parked.strand;
    LaneMask free = strand.lanes & warp.released;
    if (parked.op == kNone) {
      free = forcing || warp.loops[kernel.blocks[strand.block].loop].flagsSeen != accesses.flagChanges()
                 ? strand.lanes
                 : 0;
    } else if (const Op &op = kernel.ops[parked.op];
               op.kind == OpKind::ClusterWait || op.is(model::kUsesMbarrier)) {
      ++trace.now;
      free = op.kind == OpKind::ClusterWait ? cluster.pass(warp, strand.lanes)
                                            : async.useMbarrier(warp, strand, parked.op, forcing);
    } else if (op.kind == OpKind::AsyncWait) {
      free = products.wait(warp, strand, parked.op);
    }
    if (free == 0)
      continue;
    Strand resumed = strand;
    resumed.lanes = free;
    resumed.next += parked.op == kNone ? 0 : 1;
    strand.lanes &= ~free;
    warp.released &= ~free;
    strands.enter(warp, std::move(resumed), {});
  }
  std::erase_if(warp.parked, [](const Parked &parked) { return parked.strand.lanes == 0; });
  return !warp.ready.empty();
}

void Scheduler::runStrand(Warp &warp, Strand strand) {
  if (strand.next == 0 && !branches.beginBlock(warp, strand))
    return;
  reach.blocks.set(strand.block);
  const std::vector<OpId> &ops = plan.blocks[strand.block].ops;
  budget.spend(ops.size() - strand.next + 1);
  if (budget.isExhausted())
    ending.set(End::OutOfBudget);
  for (; strand.next < ops.size() && !ending; ++strand.next) {
    const OpId id = ops[strand.next];
    const LaneMask going = execute(warp, strand, id);
    if (going == strand.lanes)
      continue;
    Strand waiting = strand;
    waiting.lanes &= ~going;
    warp.parked.push_back({std::move(waiting), id, trace.now});
    strand.lanes = going;
    if (going == 0)
      return;
  }
  if (!ending)
    branches.branch(warp, strand);
}

LaneMask Scheduler::closeGroups(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  const auto group = op.as<model::CopyGroup>();
  if (group <= model::CopyGroup::Bulk)
    async.closeCopyGroups(warp, strand, id);
  else if (group != model::CopyGroup::Products)
    tensorMemory.wait(warp, strand.lanes, group);
  else if (op.kind == OpKind::AsyncCommit)
    products.commit(warp, strand);
  else
    return products.wait(warp, strand, id);
  return strand.lanes;
}

/// Gives the lanes that go on; the others wait at the operation.
LaneMask Scheduler::execute(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  if (op.is(model::kPure) && op.kind != OpKind::InSpace) {
    llvm::SmallVector<const Lanes *, 4> operands;
    for (const OpId from : op.operands)
      operands.push_back(&warps.read(warp, from));

    warps.write(warp, id, machine.apply(id, operands, strand.lanes), strand.lanes);

    return strand.lanes;
  }
  ++trace.now;
  // A break has left its loop already, so it takes its iteration from the barrier that it skips.
  if (const OpId barrier = op.is(model::kSynchronizes)   ? id
                           : op.kind == OpKind::JumpMark ? plan.skippedBarriers.lookup_or(id, kNone)
                                                         : kNone;
      barrier != kNone)
    trace.steps[warp.index].push_back(
        {id, kNone, strand.lanes, 0, trace.now,
         warps.iterationsAt(warp, kernel.ops[barrier].block, firstLane(strand.lanes))});
  if (op.is(model::kOrders))
    for (const unsigned lane : EachLane{strand.lanes})
      warp.lastBarrier[lane] = id;
  if (op.is(model::kWarpCollective))
    return collectives.arrive(warp, strand, id);
  if (op.is(model::kUsesMbarrier))
    return async.useMbarrier(warp, strand, id, false);
  switch (op.kind) {
  case OpKind::InSpace: targets.inSpace(warp, strand, id); break;
  case OpKind::Load: accesses.load(warp, strand, id); break;
  case OpKind::Store: accesses.store(warp, strand, id); break;
  case OpKind::Atomic: accesses.atomic(warp, strand, id); break;
  case OpKind::Copy:
  case OpKind::Fill: accesses.copyOrFill(warp, strand, id); break;
  case OpKind::Fence: order.fence(warp, strand, id); break;
  case OpKind::Barrier: return barriers.arrive(warp, strand, id);

  case OpKind::ActiveMask:
    warps.write(warp, id, Lanes(Term::constant(static_cast<int32_t>(strand.lanes))), strand.lanes);
    break;
  case OpKind::ClusterArrive: cluster.arrive(warp, strand, id); break;
  case OpKind::ClusterWait: return cluster.pass(warp, strand.lanes);
  case OpKind::AsyncCopy: async.copyAsync(warp, strand, id); break;
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait: return closeGroups(warp, strand, id);
  case OpKind::WholeWarp: collectives.requireWholeWarp(warp, strand, id); break;
  case OpKind::MatrixRead: products.read(warp, strand, id); break;
  case OpKind::TensorAccess: tensorMemory.access(warp, strand, id); break;
  case OpKind::TensorAllocation: tensorMemory.changeAllocation(warp, strand, id); break;
  case OpKind::Assume: choices.assume(strand, warps.operand(warp, id, Role::Condition)); break;
  case OpKind::JumpMark: break;
  case OpKind::Unmodelled:
    ledger.record(Reason::Unmodelled, op.site, kernel.notes[op.immediate]);
    for (const unsigned lane : EachLane{strand.lanes})
      trace.unmodelled.try_emplace(warp.thread(lane), trace.now);
    break;
  default: support::assertThat(false, "each operation with an effect has its case");
  }
  return strand.lanes;
}

} // namespace

End run(const Setup &setup, Navigator &navigator, Observer &observer, Path &path, Trace &trace,
        bool peeksFail) {
  Warps warps(setup);
  trace.threadsPerBlock = warps.threadsPerBlock();
  trace.steps.resize(warps.size());
  trace.fences.resize(warps.size());
  trace.lastAccesses.resize(warps.size());
  trace.landings.resize(warps.size() * kWarpSize);
  trace.departures.resize(setup.scenario.blocks());
  Ending ending;
  Scheduler({setup, path, trace, warps, observer, ending}, navigator, peeksFail).runToEnd();
  setup.reach.someRunTrapped |= *ending == End::Trapped;
  observer.runEnded(*ending);
  return *ending;
}

} // namespace warpcheck::simt
