#include "analyzer/frontend/ir/Passes.h"
#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;

bool isWrittenThrough(Argument &argument) {
  SmallPtrSet<Value *, 16> seen;
  for (SmallVector<Value *> work{&argument}; !work.empty();)
    for (Use &use : work.pop_back_val()->uses()) {
      User *user = use.getUser();
      if ((isa<StoreInst>(user) && use.getOperandNo() == 1) ||
          (isa<MemIntrinsic>(user) && use.getOperandNo() == 0))
        return true;
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user) && seen.insert(user).second)
        work.push_back(user);
    }
  return false;
}

/// A thread that assigns to a struct parameter changes its own copy.
void copyWrittenParameters(Function &kernel) {
  for (Argument &argument : kernel.args()) {
    if (!argument.hasByValAttr() || !isWrittenThrough(argument))
      continue;
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    AllocaInst *copy = builder.CreateAlloca(argument.getParamByValType());
    argument.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         kernel.getDataLayout().getTypeAllocSize(argument.getParamByValType()));
  }
}

void returnAtExits(Function &kernel) {
  for (BasicBlock &block : kernel) {
    auto *call = dyn_cast_or_null<CallInst>(block.getTerminator()->getPrevNode());
    if (!call || call->getCalledOperand()->getName() != ptx::kExitFunction)
      continue;
    block.getTerminator()->eraseFromParent();
    IRBuilder<>(&block).CreateRetVoid()->setDebugLoc(call->getDebugLoc());
    call->eraseFromParent();
  }
}

void assumeNoTraps(Function &kernel) {
  SmallPtrSet<BasicBlock *, 16> doomed;
  for (BasicBlock *block : to_vector(post_order(&kernel))) {
    Instruction *end = block->getTerminator();
    const auto isDoomed = [&](BasicBlock *next) { return doomed.contains(next); };
    if (!isa<ReturnInst>(end) && all_of(successors(block), isDoomed)) {
      doomed.insert(block);
    } else if (auto *branch = dyn_cast<BranchInst>(end); branch && any_of(successors(block), isDoomed)) {
      const bool trapsIfTrue = isDoomed(branch->getSuccessor(0));
      ptx::Emitter emitter(*branch);
      Value *condition = branch->getCondition();
      emitter.emit({.kind = model::OpKind::Assume}, trapsIfTrue ? emitter.invert(condition) : condition);
      branch->setCondition(ConstantInt::getBool(kernel.getContext(), !trapsIfTrue));
    }
  }
}

/// Not LLVM's simplifyLoop(), which also hoists code and splits a loop with a `continue` in two.
void shapeLoops(Function &kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  const SmallVector<Loop *, 4> outermostFirst = loops.getLoopsInPreorder();
  for (Loop *loop : outermostFirst) {
    if (!loop->getLoopPreheader())
      InsertPreheaderForLoop(loop, &dominators, &loops, nullptr, false);
    SmallVector<BasicBlock *, 4> latches;
    loop->getLoopLatches(latches);
    // The back edge gets a block of its own if its source belongs to an inner loop.
    if (latches.size() > 1 || loops.getLoopFor(latches[0]) != loop)
      SplitBlockPredecessors(loop->getHeader(), latches, "", &dominators, &loops);
  }
  for (Loop *loop : reverse(outermostFirst))
    formDedicatedExitBlocks(loop, &dominators, &loops, nullptr, false);
  for (Loop *loop : loops)
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
}

} // namespace

void shapeKernel(Function &kernel, Simplifier &simplifier) {
  copyWrittenParameters(kernel);
  returnAtExits(kernel);
  assumeNoTraps(kernel);
  simplifier.run(kernel, /*isKernel=*/true);
  for (BasicBlock &block : kernel)
    ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(kernel);
  simplifier.fixIrreducibleLoops(kernel);
  shapeLoops(kernel);
}

} // namespace warpcheck::ir
