#include "analyzer/simt/judge/Reachability.h"

#include "analyzer/model/Induction.h"

#include <llvm/ADT/SetVector.h>

namespace warpcheck::simt {
namespace {

using model::Op;
using model::OpKind;

/// The branches that runs have reached and that decide, through blocks that they have not, whether `block`
/// runs.
llvm::SmallVector<BlockId> frontierOf(const Plan &plan, const Reach &reach, BlockId block) {
  llvm::SmallVector<BlockId> frontier;
  llvm::SetVector<BlockId> unreached;
  unreached.insert(block);
  for (size_t next = 0; next < unreached.size(); ++next)
    for (const BlockId branch : plan.controllers[unreached[next]])
      if (reach.blocks[branch])
        frontier.push_back(branch);
      else
        unreached.insert(branch);
  return frontier;
}

/// Whether the value itself, whatever its operands are, may differ in a state that no run was in.
bool isSampled(const Plan &plan, const Reach &reach, OpId id) {
  const model::Kernel &kernel = plan.kernel;
  const auto followsSampledFork = [&](BlockId block) {
    return reach.sampledForks[block] ||
           llvm::any_of(plan.controllers[block], [&](BlockId branch) { return reach.sampledForks[branch]; });
  };

  const Op &op = kernel.ops[id];
  if (op.block == kNone)
    return false;
  if (const uint32_t loop = model::loopCarrying(kernel, id); loop != kNone)
    return reach.shortenedLoops[loop];
  if (op.kind == OpKind::Phi)
    return op.operands.size() > 1 && llvm::any_of(kernel.blocks[op.block].predecessors, followsSampledFork);
  // A counter can live in memory too.
  return op.is(model::kScalarAccess) && !model::slotOf(kernel, id) &&
         llvm::any_of(plan.pointsTo.objects(op.address()).set_bits(),
                      [&](unsigned object) { return plan.trackedObjects[object]; }) &&
         llvm::any_of(model::loopsAround(kernel, op.block),
                      [&](uint32_t loop) { return reach.shortenedLoops[loop]; });
}

bool hasOneSpace(const Plan &plan, OpId pointer) {
  const size_t objects = plan.pointsTo.objects(pointer).count();
  return objects == 0 || (objects == 1 && !plan.pointsTo.mayBeGlobal(pointer));
}

/// Each test that can fail is run failing. So a wait behind one that was not reached would wait for a phase
/// that the thread knows to be over.
bool testsMbarrier(const model::Kernel &kernel, OpId condition) {
  bool tests = false;
  if (condition != kNone)
    model::walkOperands(kernel, condition,
                        [&](OpId id) { return !(tests |= kernel.ops[id].kind == OpKind::MbarrierWait); });
  return tests;
}

bool restsOnSample(const Plan &plan, const Reach &reach, OpId condition) {
  bool rests = false;
  model::walkOperands(plan.kernel, condition, [&](OpId id) {
    rests = rests || isSampled(plan, reach, id);
    // No index moves a pointer into another space, and libraries test the space before every copy.
    const Op &op = plan.kernel.ops[id];
    return !rests && (op.kind != OpKind::InSpace || !hasOneSpace(plan, op.input()));
  });
  return rests;
}

} // namespace

model::Obligations obligationsOf(const model::Kernel &kernel, const model::PointsTo &pointsTo) {
  model::Obligations obligations;
  const auto mayBeShared = [&](OpId pointer) { return pointsTo.mayBeIn(pointer, model::Space::Shared); };
  for (const model::Block &block : kernel.blocks)
    for (const OpId id : block.ops)
      if (const Op &op = kernel.ops[id]; op.is(model::kSynchronizes) || op.kind == OpKind::Unmodelled ||
                                         llvm::any_of(op.accessedPointers(), mayBeShared))
        obligations.open(id);
  return obligations;
}

void closeUnreachable(const Plan &plan, const Reach &reach, model::Obligations &obligations) {
  const model::Kernel &kernel = plan.kernel;

  const auto isSettled = [&](BlockId branch) {
    const OpId condition = kernel.blocks[branch].condition;
    return plan.blocks[branch].branch != BranchKind::Skipped && condition != kNone &&
           !restsOnSample(plan, reach, condition);
  };
  for (const OpId id : obligations.stillOpen()) {
    const BlockId block = kernel.ops[id].block;
    const llvm::SmallVector<BlockId> frontier =
        reach.blocks[block] ? llvm::SmallVector<BlockId>() : frontierOf(plan, reach, block);
    // With no branch in the way, only a trap can have kept the runs from it.
    const auto isSettledFor = [&](BlockId branch) {
      return isSettled(branch) || (kernel.ops[id].kind == OpKind::MbarrierWait &&
                                   testsMbarrier(kernel, kernel.blocks[branch].condition));
    };
    if (frontier.empty() ? reach.someRunTrapped : llvm::all_of(frontier, isSettledFor))
      obligations.close(id, model::Closure::Unreachable);
  }
}

} // namespace warpcheck::simt
