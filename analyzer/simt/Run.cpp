// Scheduling and registers.
#include "analyzer/simt/Run.h"

#include "analyzer/simt/Alignment.h"
#include "analyzer/simt/Races.h"
#include "analyzer/smt/Integers.h"

namespace warpcheck::simt {

using model::OpKind;

namespace {

// A polling loop that has gone round this often with no flag changed is waiting for ever.
constexpr unsigned kMostIdleRounds = 70;

} // namespace

Run::Run(const Context &context, Steering &steering, Path &path, bool peeksFail)
    : context(context), plan(context.plan), kernel(context.kernel), terms(context.terms),
      machine(context.machine), steering(steering), path(path), budget(context.budget), peeksFail(peeksFail),
      slots(kernel.ops.size()),
      memory(terms, machine, [this](Term address, unsigned size) { return backing(address, size); }),
      departures(context.scenario.blocks()) {
  for (uint32_t loop = 0; loop < kernel.loops.size(); ++loop)
    leaps.push_back(firstLeap(loop));
  uint32_t used = 0;
  for (const unsigned id : plan.needsResult.set_bits())
    slots[id] = ++used;
  const uint32_t warpsPerBlock = llvm::divideCeil(context.scenario.threads(), kWarpSize);
  trace.threadsPerBlock = warpsPerBlock * kWarpSize;
  warps.resize(size_t{warpsPerBlock} * context.scenario.blocks());
  threads.resize(warps.size() * kWarpSize);
  nextClockSlot = threads.size();
  trace.steps.resize(warps.size());
  trace.landings.resize(threads.size());
  WarpClocks blank;
  blank.fill(std::make_shared<Clock>());
  trace.clocks.assign(warps.size(), std::make_shared<WarpClocks>(blank));
  for (const auto [index, warp] : llvm::enumerate(warps)) {
    warp.index = index;
    warp.rank = index / warpsPerBlock;
    warp.registers.resize(used + 1);
    startWarp(warp);
  }
}

void Run::startWarp(Warp &warp) {
  const unsigned first = warp.thread(0) % trace.threadsPerBlock;
  warp.live = llvm::maskTrailingOnes<LaneMask>(std::min(kWarpSize, context.scenario.threads() - first));
  warp.loops.resize(kernel.loops.size());
  warp.lastBarrier.fill(kNone);
  warp.ready.push_back({0, 0, warp.live, Lanes(smt::kTrue), 0});
  for (const unsigned id : plan.needsResult.set_bits()) {
    const Op &op = kernel.ops[id];
    Lanes &value = warp.registers[slots[id]].value;
    if (op.kind == OpKind::Constant)
      value = Lanes(Term::constant(op.immediate));
    else if (op.kind == OpKind::Argument)
      value = Lanes(context.scenario.argument(op.immediate, 0, op.width));
    else if (op.kind == OpKind::ObjectAddress)
      value = Lanes(Term::constant(context.addresses.addressOf(op.immediate, warp.rank)));
    else if (op.kind == OpKind::Special && op.as<model::Special>() == model::Special::Clock)
      value = Lanes(machine.approximation(smt::kTrue, Term::constant(id), smt::Range::ofUnsigned(31)));
    else if (op.kind == OpKind::Special)
      value = specialFor(warp, id);
  }
}

/// Shares the first warp's table where it can, so that what is computed from it is shared too.
Lanes Run::specialFor(const Warp &warp, OpId id) {
  const unsigned first = warp.thread(0) % trace.threadsPerBlock;
  Lanes own = Lanes::generate(warp.live, [&](unsigned lane) {
    return context.scenario.special(kernel.ops[id].as<model::Special>(), first + lane, warp.rank);
  });
  if (warp.index == 0 || own.isUniform())
    return own;
  const Lanes &leading = read(warps.front(), id);
  const Lanes shifted = leading.plus(own[0].offset - leading[0].offset);
  const auto agree = [&](unsigned lane) { return own[lane] == shifted[lane]; };
  return llvm::all_of(llvm::seq(kWarpSize), agree) ? shifted : own;
}

Run::End Run::run() {
  while (!ending) {
    bool moved = false;
    for (Warp &warp : warps)
      moved |= advance(warp);
    for (auto &[key, barrier] : barriers)
      moved |= !ending && completeIfDue(key.first, barrier);
    if (moved || ending)
      continue;
    if (llvm::all_of(warps, [](const Warp &warp) { return warp.live == 0; })) {
      checkBlockLifetimes();
      stop(End::Finished);
    } else if (!wakeAnyway()) {
      diagnoseDeadlock();
      stop(End::Stopped);
    }
  }
  if (ending != End::Trapped)
    checkAccesses();
  return *ending;
}

void Run::checkAccesses() {
  if (consequencesFollow)
    return;
  expectAlignment(context, trace, path);
  findOutOfBounds(context, path, trace);
  findRaces(context, path, trace);
}

bool Run::advance(Warp &warp) {
  bool moved = false;
  while (!ending && (!warp.ready.empty() || wake(warp))) {
    moved = true;
    Strand strand = std::move(warp.ready.back());
    warp.ready.pop_back();
    runStrand(warp, std::move(strand));
  }
  return moved;
}

/// Makes parked lanes ready where their wait is over.
bool Run::wake(Warp &warp) {
  if (warp.parked.empty())
    return false;
  if (warp.released == 0)
    matchCollectives(warp);
  for (Parked &parked : warp.parked) {
    Strand &strand = parked.strand;
    LaneMask free = strand.lanes & warp.released;
    if (parked.op == kNone) {
      free =
          forcing || warp.loops[kernel.blocks[strand.block].loop].flagsSeen != flagChanges ? strand.lanes : 0;
    } else if (const OpKind kind = kernel.ops[parked.op].kind; kind >= OpKind::ClusterWait) {
      ++now;
      free = kind == OpKind::ClusterWait ? passCluster(warp, strand.lanes)
                                         : useMbarrier(warp, strand, parked.op);
    }
    if (free == 0)
      continue;
    Strand resumed = strand;
    resumed.lanes = free;
    resumed.next += parked.op == kNone ? 0 : 1;
    strand.lanes &= ~free;
    warp.released &= ~free;
    enter(warp, std::move(resumed), {});
  }
  std::erase_if(warp.parked, [](const Parked &parked) { return parked.strand.lanes == 0; });
  return !warp.ready.empty();
}

/// When nothing can move: ends the waits that only wait because this run chose to let them.
bool Run::wakeAnyway() {
  for (auto &[key, barrier] : barriers) {
    // A named barrier does not wait for threads that have exited, either.
    size_t waiting = 0;
    for (const Arrival &arrival : barrier.arrivals)
      if (kernel.ops[arrival.moment.op].as<model::BarrierMode>() != model::BarrierMode::Arrive)
        waiting += std::popcount(arrival.lanes);
    size_t live = 0;
    for (const Warp &warp : warpsOf(key.first))
      live += std::popcount(warp.live);
    if (waiting != 0 && waiting == live && std::cmp_less_equal(barrier.expected, trace.threadsPerBlock)) {
      completeBarrier(key.first, barrier, false);
      return true;
    }
  }
  if (++idleRounds > kMostIdleRounds)
    return false;
  forcing = true;
  const bool woke = llvm::any_of(warps, [&](Warp &warp) { return wake(warp); });
  forcing = false;
  return woke;
}

void Run::runStrand(Warp &warp, Strand strand) {
  if (strand.next == 0 && !beginBlock(warp, strand))
    return;
  const std::vector<OpId> &ops = plan.blocks[strand.block].ops;
  budget.spend(ops.size() - strand.next + 1);
  if (budget.isExhausted())
    stop(End::OutOfBudget);
  for (; strand.next < ops.size() && !ending; ++strand.next) {
    const OpId id = ops[strand.next];
    const LaneMask going = execute(warp, strand, id);
    if (going == strand.lanes)
      continue;
    Strand waiting = strand;
    waiting.lanes &= ~going;
    warp.parked.push_back({std::move(waiting), id, now});
    strand.lanes = going;
    if (going == 0)
      return;
  }
  if (!ending)
    branch(warp, strand);
}

/// Gives the lanes that go on; the others wait at the operation.
LaneMask Run::execute(Warp &warp, const Strand &strand, OpId id) {
  const Op &op = kernel.ops[id];
  if (op.kind < OpKind::Load && op.kind != OpKind::InSpace) {
    llvm::SmallVector<const Lanes *, 4> operands;
    for (const OpId from : op.operands)
      operands.push_back(&read(warp, from));

    write(warp, id, machine.apply(id, operands, strand.lanes), strand.lanes);

    return strand.lanes;
  }
  ++now;
  // A break has left its loop already, so it takes its iteration from the barrier that it skips.
  if (const OpId barrier = op.is(model::kSynchronizes)   ? id
                           : op.kind == OpKind::JumpMark ? plan.skippedBarriers.lookup_or(id, kNone)
                                                         : kNone;
      barrier != kNone)
    trace.steps[warp.index].push_back(
        {id, kNone, strand.lanes, 0, now,
         iterationsAt(warp, kernel.ops[barrier].block, firstLane(strand.lanes))});
  if (op.is(model::kOrders))
    for (const unsigned lane : EachLane{strand.lanes})
      warp.lastBarrier[lane] = id;
  switch (op.kind) {
  case OpKind::InSpace: inSpace(warp, strand, id); break;
  case OpKind::Load: load(warp, strand, id); break;
  case OpKind::Store: store(warp, strand, id); break;
  case OpKind::Atomic: atomic(warp, strand, id); break;
  case OpKind::Copy:
  case OpKind::Fill: copyOrFill(warp, strand, id); break;
  case OpKind::Fence: fence(warp, strand, id); break;
  case OpKind::Barrier: return arriveAtBarrier(warp, strand, id);
  case OpKind::WarpSync:
  case OpKind::Shuffle:
  case OpKind::Vote:
  case OpKind::MatchAny:
  case OpKind::WarpReduce:
  case OpKind::Elect: return arriveAtCollective(warp, strand, id);
  case OpKind::ActiveMask:
    write(warp, id, Lanes(Term::constant(static_cast<int32_t>(strand.lanes))), strand.lanes);
    break;
  case OpKind::ClusterArrive: arriveAtCluster(warp, strand, id); break;
  case OpKind::ClusterWait: return passCluster(warp, strand.lanes);
  case OpKind::AsyncCopy: copyAsync(warp, strand, id); break;
  case OpKind::AsyncCommit:
  case OpKind::AsyncWait: closeCopyGroups(warp, strand, id); break;
  case OpKind::Assume: assume(strand, operand(warp, id, 0)); break;
  case OpKind::JumpMark: break;
  case OpKind::Unmodelled:
    context.gap(kernel.notes[op.immediate] + " is not modelled", id);
    path.doubtful.push_back(
        machine.approximation(smt::kTrue, Term::constant(id), Machine::rangeOf(op.width + 1)));
    write(warp, id, Lanes(path.doubtful.back()), strand.lanes);
    break;
  default: return useMbarrier(warp, strand, id);
  }
  return strand.lanes;
}

void Run::assume(const Strand &strand, const Lanes &condition) {
  if (condition.isTrue())
    return;
  llvm::SmallVector<Term, kWarpSize> facts;
  for (const unsigned lane : EachLane{strand.lanes})
    facts.push_back(terms.either(terms.negate(strand.guard[lane]), condition[lane]));
  const Term fact = terms.all(facts);
  const smt::Answer answer = path.steerTo(fact);
  if (answer == smt::Answer::Sat)
    path.add(fact);
  else if (answer == smt::Answer::Unsat)
    stop(End::Trapped);
  else
    path.doubtful.push_back(machine.approximation(terms.negate(fact), {}, {0, 1}));
}

void Run::assign(const Warp &warp, Register &target, const Lanes &value, LaneMask lanes) {
  const LaneMask kept = target.defined & warp.live & ~lanes;
  if (kept == 0)
    target.value = value;
  else if (!target.value.identicalTo(value))
    target.value = Lanes::generate(
        kept | lanes, [&](unsigned lane) { return hasLane(lanes, lane) ? value[lane] : target.value[lane]; });
  target.defined = kept | lanes;
}

void Run::write(Warp &warp, OpId id, const Lanes &value, LaneMask lanes) {
  if (slots[id] != 0)
    assign(warp, warp.registers[slots[id]], value, lanes);
}

int64_t Run::pin(const Warp &warp, OpId id, size_t index, unsigned lane) {
  const Term value = operand(warp, id, index)[lane];
  if (value.isConstant())
    return value.offset;
  const Term same = terms.eq(value, Term::constant(path.valueOf(value)));
  if (path.truthOf(same) != true) {
    Fork fork = forkAt(warp, kernel.ops[id].block, lane);
    fork.instance = smt::mix(fork.instance, smt::mix(id, warp.thread(lane)));
    steering.pin(path, fork, same);
  }
  return path.valueOf(value);
}

Iterations Run::iterationsAt(const Warp &warp, BlockId block, unsigned lane) const {
  Iterations iterations{};
  for (uint32_t loop = kernel.blocks[block].loop; loop != kNone; loop = kernel.loops[loop].parent)
    if (const unsigned depth = plan.loops[loop].depth; depth < iterations.size())
      iterations[depth] = warp.loops[loop].iteration[lane];
  return iterations;
}

} // namespace warpcheck::simt
