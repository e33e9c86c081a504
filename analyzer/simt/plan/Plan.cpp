#include "analyzer/simt/plan/Plan.h"

#include "analyzer/model/Consumers.h"
#include "analyzer/model/ControlFlow.h"

namespace warpcheck::simt {

using model::Op;
using model::OpKind;

namespace {

/// The blocks that `start` reaches without taking a back edge or passing `stop`.
llvm::BitVector reachedForward(const model::Kernel &kernel, BlockId start, BlockId stop) {
  llvm::BitVector reached(kernel.blocks.size());
  reached.set(start);
  for (BlockId block = start; block < std::min<size_t>(stop, kernel.blocks.size()); ++block)
    if (reached[block])
      for (const BlockId next : kernel.blocks[block].successors)
        if (next > block)
          reached.set(next);
  return reached;
}

/// Restoring a guard at a join is exact, where a disjunction of the paths to it would only grow.
BlockId findSameGuard(const model::Kernel &kernel, BlockId join) {
  const uint32_t loop = kernel.blocks[join].loop;
  BlockId above = kernel.blocks[join].dominator;
  while (above != kNone && kernel.blocks[above].loop != loop &&
         (loop == kNone || kernel.loops[loop].contains(above)))
    above = kernel.blocks[above].dominator;
  if (above == kNone || kernel.blocks[above].loop != loop || !model::postDominates(kernel, join, above))
    return kNone;
  const bool bypassed = reachedForward(kernel, above, join).find_last() > static_cast<int>(join);
  return bypassed ? kNone : above;
}

void planGuards(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
    BlockPlan &planned = plan.blocks[block];
    planned.unguarded = llvm::all_of(plan.controllers[block], [&](BlockId branch) {
      return plan.blocks[branch].branch == BranchKind::Deciding;
    });
    const auto &from = kernel.blocks[block].predecessors;
    const bool joins =
        from.size() > 1 || (!from.empty() && kernel.blocks[from[0]].loop != kernel.blocks[block].loop);
    if (planned.unguarded || !joins)
      continue;
    planned.sameGuardAs = findSameGuard(kernel, block);
    if (planned.sameGuardAs != kNone)
      plan.blocks[planned.sameGuardAs].keepsGuard = true;
  }
}

void findExits(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  const auto hasEffect = [&](OpId id) {
    const Op &op = kernel.ops[id];
    const bool stores = op.is(model::kDirectAccess) && op.is(model::kWrites);
    return op.is(model::kSynchronizes) ||
           (stores && (plan.pointsTo.mayBeGlobal(op.address()) ||
                       plan.pointsTo.mayBeIn(op.address(), model::Space::Shared)));
  };
  for (BlockId block = kernel.blocks.size(); block-- > 0;)
    plan.blocks[block].onlyExits = kernel.blocks[block].loop == kNone &&
                                   llvm::none_of(kernel.blocks[block].ops, hasEffect) &&
                                   llvm::all_of(kernel.blocks[block].successors,
                                                [&](BlockId next) { return plan.blocks[next].onlyExits; });
}

/// The last barrier of the loop's body that the jump in block `from` passes over; a block barrier if any is.
OpId findSkippedBarrier(const Plan &plan, BlockId from) {
  const model::Kernel &kernel = plan.kernel;
  const llvm::BitVector afterJump = reachedForward(kernel, from, kNone);
  OpId found = kNone;
  for (const BlockId branch : plan.branchesBefore(from)) {
    const uint32_t loop = kernel.blocks[branch].loop;
    if (loop == kNone || branch > from || plan.blocks[branch].branch != BranchKind::Deciding)
      continue;
    const llvm::BitVector afterBranch = reachedForward(kernel, branch, kNone);
    for (BlockId block = branch + 1; block <= kernel.loops[loop].last; ++block) {
      if (!afterBranch[block] || afterJump[block])
        continue;
      for (const OpId id : kernel.blocks[block].ops)
        if (kernel.ops[id].is(model::kOrders) && (found == kNone || kernel.ops[id].kind != OpKind::WarpSync))
          found = id;
    }
  }
  return found;
}

/// A block barrier is taken to wait for loads from shared memory, and not for those from tensor memory.
void findLateLoads(Plan &plan) {
  const model::Kernel &kernel = plan.kernel;
  const model::Consumers consumers(kernel, plan.pointsTo);
  for (const BlockPlan &block : plan.blocks)
    for (const OpId id : block.ops) {
      const Op &load = kernel.ops[id];
      const bool ofTensor =
          load.kind == OpKind::TensorAccess && load.as<model::TensorUse>() == model::TensorUse::Load;
      const auto isBarrier = [](const Op &op) {
        return op.kind == OpKind::Barrier || op.kind == OpKind::ClusterArrive;
      };
      if (ofTensor ||
          (load.kind == OpKind::Load && plan.pointsTo.mayBeIn(load.address(), model::Space::Shared)))
        plan.lateLoads[id] = consumers.isFirstNeededAfter(
            id, [&](const Op &op) { return op.kind == OpKind::MbarrierArrive || isBarrier(op); },
            [&](const Op &op) { return !ofTensor && isBarrier(op); });
    }
}

void survey(Plan &plan, OpId id) {
  const model::Kernel &kernel = plan.kernel;
  const Op &op = kernel.ops[id];
  const auto isConstant = [&](model::Role role, int64_t value) {
    const Op &operand = kernel.ops[op[role]];
    return operand.kind == OpKind::Constant && operand.immediate == value;
  };
  switch (op.kind) {
  case OpKind::JumpMark:
    if (const OpId barrier = findSkippedBarrier(plan, op.block); barrier != kNone)
      plan.skippedBarriers[id] = barrier;
    break;
  case OpKind::Barrier: plan.hasPhases |= !isConstant(Role::Threads, 0); break;
  case OpKind::MbarrierWait: plan.hasPhases = true; [[fallthrough]];
  case OpKind::MbarrierArrive: plan.hasWeakEdges |= op.ordering == model::Ordering::Relaxed; break;
  case OpKind::Fence: plan.hasWeakEdges |= op.as<model::FenceMode>() == model::FenceMode::MbarrierInit; break;
  case OpKind::MatrixRead: plan.readsDescriptors = true; [[fallthrough]];
  case OpKind::TensorAccess:
  case OpKind::TensorAllocation:
    plan.usesAsyncProxy = true;
    plan.spansCluster |= op.has(model::kForPair);
    break;
  case OpKind::TensorCommit: plan.spansCluster |= !isConstant(Role::Mask, 0); break;
  case OpKind::BulkCopy:
    plan.usesAsyncProxy = true;
    plan.hasTensorCopies |= op.as<model::BulkMode>() != model::BulkMode::Linear;
    plan.spansCluster |= !isConstant(Role::Mask, 0) || op.has(model::kForPair);
    break;
  case OpKind::MapToRank:
  case OpKind::ClusterArrive:
  case OpKind::ClusterWait: plan.spansCluster = true; break;
  default: break;
  }
}

} // namespace

Plan::Plan(const model::Kernel &kernel, const llvm::DenseSet<OpId> &exactStores)
    : kernel(kernel), pointsTo(kernel), controllers(model::controllingBranches(kernel)),
      blocks(kernel.blocks.size()) {
  slice(*this, exactStores);
  planGuards(*this);
  findExits(*this);
  for (const BlockPlan &block : blocks)
    for (const OpId id : block.ops)
      survey(*this, id);
  hasWeakEdges |= spansCluster || usesAsyncProxy;
  lateLoads.resize(kernel.ops.size());
  if (usesAsyncProxy)
    findLateLoads(*this);
  if (readsDescriptors)
    followsSharedAddress = model::computedFrom(kernel, [&](OpId id) {
      const Op &op = kernel.ops[id];
      return op.kind == OpKind::Load ? !model::slotOf(kernel, id) && !pointsTo.mayBeGlobal(op.address())
                                     : pointsTo.mayBeIn(id, model::Space::Shared);
    });
  planLoops(*this);
  surveyArguments(*this);
  findSteadyReads(*this);
}

llvm::SmallVector<BlockId> Plan::branchesBefore(BlockId block) const {
  llvm::SmallVector<BlockId> branches(controllers[block].begin(), controllers[block].end());
  // The only way out of a loop is controlled by no branch.
  BlockId above = kernel.blocks[block].dominator;
  while (above != kNone && kernel.blocks[above].successors.size() != 2)
    above = kernel.blocks[above].dominator;
  if (above != kNone && kernel.blocks[above].loop != kernel.blocks[block].loop)
    branches.push_back(above);
  return branches;
}

bool Plan::controls(BlockId branch, BlockId block) const {
  llvm::BitVector seen(blocks.size());
  llvm::SmallVector<BlockId> work{block};
  while (!work.empty())
    for (const BlockId above : controllers[work.pop_back_val()]) {
      if (above == branch)
        return true;
      if (!seen[above])
        work.push_back(above);
      seen.set(above);
    }
  return false;
}

} // namespace warpcheck::simt
