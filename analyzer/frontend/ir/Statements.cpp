#include "analyzer/frontend/ir/Passes.h"
#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;

void markJump(BasicBlock &block, const SourceFacts &facts) {
  auto *branch = dyn_cast_or_null<BranchInst>(block.getTerminator());
  if (!branch || branch->isConditional() || !branch->getDebugLoc())
    return;
  const DILocation &place = *branch->getDebugLoc();
  const auto found = facts.jumps.find({place.getFilename().str(), place.getLine(), place.getColumn()});
  if (found == facts.jumps.end())
    return;
  // All of a macro has one location, so there the jump is known by how it leaves an `if`.
  const bool leavesIf = block.getName().starts_with("if.then") || block.getName().starts_with("if.else");
  if (found->second.inMacro && (!leavesIf || branch->getSuccessor(0)->getName().starts_with("if.")))
    return;
  ptx::Emitter(*branch).emit(
      {.kind = model::OpKind::JumpMark, .mode = static_cast<uint8_t>(found->second.kind)});
}

bool isDestinationSlot(const Value *pointer) { return pointer->getName() == "cleanup.dest.slot"; }

ConstantInt *destinationStoredIn(BasicBlock &block) {
  for (Instruction &instruction : reverse(block))
    if (auto *store = dyn_cast<StoreInst>(&instruction);
        store && isDestinationSlot(store->getPointerOperand()))
      return dyn_cast<ConstantInt>(store->getValueOperand());
  return nullptr;
}

bool isCopyableCleanup(BasicBlock &block) {
  return block.getName().rtrim("0123456789") == "cleanup" && block.phis().empty() &&
         none_of(block, [&](Instruction &instruction) { return instruction.isUsedOutsideOfBlock(&block); }) &&
         all_of(successors(&block), [](BasicBlock *next) { return next->phis().empty(); });
}

void resolveDestination(BasicBlock &block, ConstantInt &destination) {
  auto *dispatch = dyn_cast<SwitchInst>(block.getTerminator());
  auto *load = dispatch ? dyn_cast<LoadInst>(dispatch->getCondition()) : nullptr;
  if (!load || !isDestinationSlot(load->getPointerOperand()))
    return;
  IRBuilder<>(dispatch).CreateBr(dispatch->findCaseValue(&destination)->getCaseSuccessor());
  dispatch->eraseFromParent();
}

/// Clang sends all ways out of a scope through one block of destructors, which then switches on where to go.
/// Each way gets its own copy, so that paths that differ in the source never seem to join.
void threadCleanups(BasicBlock *block) {
  ConstantInt *destination = destinationStoredIn(*block);
  while (destination) {
    resolveDestination(*block, *destination);
    BasicBlock *cleanup = block->getSingleSuccessor();
    if (!cleanup || !isCopyableCleanup(*cleanup))
      return;
    ValueToValueMapTy copies;
    BasicBlock *copy = CloneBasicBlock(cleanup, copies, ".copy", block->getParent());
    remapInstructionsInBlocks({copy}, copies);
    block->getTerminator()->setSuccessor(0, copy);
    block = copy;
  }
}

void lowerSwitch(SwitchInst &dispatch) {
  BasicBlock *head = dispatch.getParent();
  IRBuilder<> builder(&dispatch);
  MapVector<BasicBlock *, Value *> tests;
  for (const auto &entry : dispatch.cases()) {
    if (entry.getCaseSuccessor() == dispatch.getDefaultDest())
      continue;
    Value *&test = tests[entry.getCaseSuccessor()];
    Value *matches = builder.CreateICmpEQ(dispatch.getCondition(), entry.getCaseValue());
    test = test ? builder.CreateOr(test, matches) : matches;
  }
  for (const auto &[target, test] : tests) {
    BasicBlock *next = BasicBlock::Create(head->getContext(), "", head->getParent());
    target->replacePhiUsesWith(head, builder.GetInsertBlock());
    builder.CreateCondBr(test, target, next);
    builder.SetInsertPoint(next);
  }
  dispatch.getDefaultDest()->replacePhiUsesWith(head, builder.GetInsertBlock());
  builder.CreateBr(dispatch.getDefaultDest());
  dispatch.eraseFromParent();
}

} // namespace

void lowerStatements(Function &function, const SourceFacts &facts) {
  if (function.size() == 1)
    return;
  for (BasicBlock *block : to_vector(make_pointer_range(function))) {
    markJump(*block, facts);
    threadCleanups(block);
  }
  for (BasicBlock &block : function)
    if (auto *dispatch = dyn_cast<SwitchInst>(block.getTerminator()))
      lowerSwitch(*dispatch);
}

} // namespace warpcheck::ir
