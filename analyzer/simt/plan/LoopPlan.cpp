// Tells counted loops, polling loops and rings of buffers from their code.
#include "analyzer/model/Induction.h"
#include "analyzer/model/Operands.h"
#include "analyzer/simt/plan/Periods.h"
#include "analyzer/simt/plan/Plan.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>
#include <set>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;

// A larger modulus indexes a tile, not a ring of stages.
constexpr int64_t kMostStages = 8;
constexpr int64_t kMostStagesOfBulkCopies = 16;

bool isFixedByTheShape(const model::Kernel &kernel, OpId condition, BlockId header) {
  bool fixed = true;
  bool advances = false;
  walkOperands(kernel, condition, [&](OpId id) {
    const Op &op = kernel.ops[id];
    advances |= op.kind == OpKind::Phi && op.block == header;
    if (op.kind == OpKind::Special)
      fixed &= op.isSpecial(model::Special::ThreadX) || op.isSpecial(model::Special::BlockDimX) ||
               op.isSpecial(model::Special::Lane);
    else
      fixed &= op.kind == OpKind::Constant || op.kind == OpKind::Phi || op.is(model::kInteger);
    return fixed;
  });
  return fixed && advances;
}

void findSpins(Plan &plan, uint32_t index, OpId condition) {
  const model::Kernel &kernel = plan.kernel;
  const model::Loop &loop = kernel.loops[index];
  // Unlike an invariant, it may come from memory or from a choice, as long as no counter moves it.
  const auto staysPut = [&](OpId id) {
    bool invariant = true;
    walkOperands(kernel, id, [&](OpId from) {
      const Op &op = kernel.ops[from];
      invariant &= op.kind != OpKind::Phi || op.block != loop.header;
      return op.block != kNone && loop.contains(op.block);
    });
    return invariant;
  };
  walkOperands(kernel, condition, [&](OpId id) {
    const Op &op = kernel.ops[id];
    if (op.block == kNone || !loop.contains(op.block))
      return false;
    // In `while (!a || !b)`, the test of `a` chooses the way to the result.
    if (op.kind == OpKind::Phi && op.width == 1 && op.block != loop.header)
      if (const model::Block &above = kernel.blocks[kernel.blocks[op.block].dominator];
          above.loop == index && above.condition != kNone && kernel.ops[above.condition].block < op.block &&
          id == condition)
        findSpins(plan, index, above.condition);
    const bool rereads = op.kind == OpKind::Atomic || (op.kind == OpKind::Load && op.isStrong());
    const bool polls =
        rereads && plan.pointsTo.mayBeIn(op.address(), model::Space::Shared) && staysPut(op.address());
    if (polls || op.kind == OpKind::MbarrierWait)
      plan.spins.set(id);
    plan.loops[index].polls |= polls;
    return true;
  });
}

/// How many buffers `op` suggests that a synchronizing loop goes round.
unsigned stagesSuggestedBy(const Plan &plan, const Op &op) {
  const model::Kernel &kernel = plan.kernel;
  const auto constant = [&](OpId id) {
    const Op &operand = kernel.ops[id];
    return operand.kind == OpKind::Constant ? operand.immediate : -1;
  };
  const auto followsCounter = [&] {
    bool follows = false;
    walkOperands(kernel, op.left(), [&](OpId id) {
      const Op &from = kernel.ops[id];
      const uint32_t loop = model::loopCarrying(kernel, id);
      follows |= loop != kNone && plan.loops[loop].synchronizes;
      return from.kind != OpKind::Phi && from.is(model::kPure);
    });
    return follows;
  };
  int64_t stages = 0;
  switch (op.kind) {
  case OpKind::AsyncWait: return std::min(constant(op[Role::Count]) + 2, kMostStages);
  case OpKind::URem:
  case OpKind::SRem:
  case OpKind::Eq:
  case OpKind::Ne: stages = constant(op.right()); break;
  case OpKind::And: stages = llvm::isMask_64(constant(op.right())) ? constant(op.right()) + 1 : 0; break;
  case OpKind::Xor: stages = 2; break;
  default: return 1;
  }
  return stages > 1 &&
                 stages <= (plan.usesAsyncProxy && op.kind != OpKind::And ? kMostStagesOfBulkCopies
                                                                          : kMostStages) &&
                 followsCounter()
             ? stages
             : 1;
}

/// A ring that only counted loops go round is run in full anyway.
bool turnsWithOpenLoop(const Plan &plan, OpId root) {
  const model::Kernel &kernel = plan.kernel;
  bool turns = kernel.ops[root].kind == OpKind::AsyncWait;
  walkOperands(kernel, root, [&](OpId id) {
    const uint32_t loop = model::loopCarrying(kernel, id);
    turns |= loop != kNone && plan.loops[loop].open;
    return !turns;
  });
  return turns;
}

/// Swapped pointers and `1 - buffer` make two stages, and so may any other state that is not a counter.
bool carriesMoreThanCounters(const Plan &plan, const model::Loop &loop) {
  return llvm::any_of(plan.blocks[loop.header].phis, [&](OpId phi) {
    const auto isPlain = [&](OpId load) { return !plan.kernel.ops[load].isStrong(); };
    const std::optional<model::Induction> counter = model::inductionOf(plan.kernel, phi, isPlain);
    // A count that runs down is often a pipeline's, whose last rounds differ from the first.
    return !plan.kernel.ops[phi].has(model::kFloat) &&
           (!counter || plan.kernel.ops[counter->update].kind == OpKind::Sub);
  });
}

/// The plain load that gives a compare-and-swap its first guess may see any value: the swap checks it.
void markFirstGuesses(Plan &plan, const Op &swap) {
  walkOperands(plan.kernel, swap[Role::Expected], [&](OpId id) {
    const Op &op = plan.kernel.ops[id];
    if (op.kind == OpKind::Load)
      plan.spins.set(id);
    return op.kind == OpKind::Phi || op.is(model::kCasts);
  });
}

bool countersReachSharedAccesses(const Plan &plan, const model::Loop &loop) {
  const model::Kernel &kernel = plan.kernel;
  const auto followsCounter = [&](OpId root) {
    bool follows = false;
    walkOperands(kernel, root, [&](OpId id) {
      const Op &op = kernel.ops[id];
      follows |= op.kind == OpKind::Phi && op.block == loop.header;
      return !follows && op.block != kNone && loop.contains(op.block) && op.is(model::kPure);
    });
    return follows;
  };
  const auto choosesByCounter = [&](BlockId branch) {
    const model::Block &block = kernel.blocks[branch];
    return block.condition != kNone &&
           llvm::all_of(block.successors, [&](BlockId next) { return loop.contains(next); }) &&
           followsCounter(block.condition);
  };
  for (BlockId block = loop.header; block <= loop.last; ++block)
    for (const OpId id : plan.blocks[block].ops) {
      const Op &op = kernel.ops[id];
      if (!op.is(model::kDirectAccess))
        continue;
      for (const OpId address : op.accessedPointers())
        if (plan.pointsTo.mayBeIn(address, model::Space::Shared) &&
            (followsCounter(address) || llvm::any_of(plan.controllers[block], choosesByCounter)))
          return true;
    }
  return false;
}

/// A persistent kernel loops over tiles around its rings. That loop needs only to reuse the stages that it
/// turns itself, such as those of its accumulators.
void planTileLoops(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  // A loop that only waits carries nothing, and a counted one is run in full.
  const auto isRing = [&](uint32_t loop) {
    return plan.loops[loop].synchronizes && plan.loops[loop].open &&
           !plan.blocks[kernel.loops[loop].header].phis.empty();
  };
  const auto ringAround = [&](uint32_t loop) {
    while (loop != kNone && !isRing(loop))
      loop = kernel.loops[loop].parent;
    return loop;
  };
  std::vector<std::set<unsigned>> stagesOf(kernel.loops.size());
  for (const auto [block, planned] : llvm::zip(kernel.blocks, plan.blocks))
    if (const uint32_t ring = ringAround(block.loop); ring != kNone)
      for (const OpId id : planned.ops)
        stagesOf[ring].insert(stagesSuggestedBy(plan, kernel.ops[id]));
  llvm::BitVector isAroundRing(kernel.loops.size());
  for (const uint32_t loop : llvm::seq<uint32_t>(kernel.loops.size()))
    if (const uint32_t outer = ringAround(kernel.loops[loop].parent); outer != kNone && isRing(loop))
      isAroundRing.set(outer);
  if (isAroundRing.none())
    return;

  unsigned tileStages = 2;
  for (const unsigned loop : isAroundRing.set_bits())
    for (const unsigned stages : stagesOf[loop])
      if (stages < plan.stages)
        tileStages = std::max(tileStages, stages);
  // The roles loop over the same tiles, whether or not each has a ring inside.
  for (const auto [loop, planned] : llvm::enumerate(plan.loops))
    if (isRing(loop) && ringAround(kernel.loops[loop].parent) == kNone &&
        (isAroundRing[loop] || !stagesOf[loop].contains(plan.stages)))
      planned.prefix = tileStages + 1;
}

void planLoop(Plan &plan, uint32_t index) {
  const model::Kernel &kernel = plan.kernel;
  const model::Loop &loop = kernel.loops[index];
  LoopPlan &planned = plan.loops[index];
  for (uint32_t outer = loop.parent; outer != kNone; outer = kernel.loops[outer].parent)
    ++planned.depth;
  for (BlockId block = loop.header; block <= loop.last; ++block) {
    planned.synchronizes |= llvm::any_of(plan.blocks[block].ops,
                                         [&](OpId id) { return kernel.ops[id].is(model::kSynchronizes); });
    for (const BlockId next : kernel.blocks[block].successors) {
      if (loop.contains(next) || plan.blocks[block].branch == BranchKind::Skipped)
        continue;
      planned.exits.emplace_back(block, next);
      planned.synchronizes |= plan.blocks[block].branch == BranchKind::Deciding;
      const bool fixed = isFixedByTheShape(kernel, kernel.blocks[block].condition, loop.header);
      (fixed ? planned.counted : planned.open) = true;
      if (kernel.blocks[block].loop == index)
        findSpins(plan, index, kernel.blocks[block].condition);
    }
  }
  planned.iterationsDiffer = !planned.synchronizes && countersReachSharedAccesses(plan, loop);
  if (planned.synchronizes && !planned.counted && carriesMoreThanCounters(plan, loop))
    plan.stages = std::max(plan.stages, 2U);
}

} // namespace

void planLoops(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  plan.loops.resize(kernel.loops.size());
  plan.spins.resize(kernel.ops.size());
  for (uint32_t index = 0; index < kernel.loops.size(); ++index)
    planLoop(plan, index);
  for (const auto [index, planned] : llvm::enumerate(plan.loops)) {
    // What a loop hands to the code after it would be approximated if it ended early.
    const bool handsOn =
        llvm::any_of(planned.exits, [&](const auto &exit) { return !plan.blocks[exit.second].phis.empty(); });
    planned.period = planned.synchronizes || planned.polls || handsOn ? 0 : periodOf(plan, index);
    for (uint32_t outer = index; outer != kNone && !plan.loops[outer].synchronizes;
         outer = kernel.loops[outer].parent)
      planned.nest = outer;
  }
  bool hasMbarriers = false;
  unsigned openStages = plan.stages;
  for (const BlockPlan &block : plan.blocks)
    for (const OpId id : block.ops) {
      const unsigned stages = stagesSuggestedBy(plan, kernel.ops[id]);
      plan.stages = std::max(plan.stages, stages);
      if (stages > openStages && turnsWithOpenLoop(plan, id))
        openStages = stages;
      if (kernel.ops[id].has(Role::Expected))
        markFirstGuesses(plan, kernel.ops[id]);
      hasMbarriers |= kernel.ops[id].kind == OpKind::MbarrierWait;
    }
  // A parity repeats only after two trips round the ring.
  for (LoopPlan &planned : plan.loops)
    planned.prefix = (hasMbarriers ? 2 * plan.stages : openStages) + 1;
  if (hasMbarriers && plan.usesAsyncProxy)
    planTileLoops(plan);
}

} // namespace warpcheck::simt
