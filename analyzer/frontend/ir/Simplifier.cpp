#include "analyzer/frontend/ir/Passes.h"
#include "analyzer/frontend/ptx/Emitter.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/Local.h>

namespace warpcheck::ir {
namespace {

using namespace llvm;

/// Each round uncovers less; what is left after these is only untidy.
constexpr unsigned kMaxRounds = 8;

bool isRemovable(Instruction &instruction) {
  if (!instruction.use_empty())
    return false;
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    const Value *object = getUnderlyingObject(load->getPointerOperand());
    const auto *argument = dyn_cast<Argument>(object);
    const auto *global = dyn_cast<GlobalVariable>(object);
    return isa<AllocaInst>(object) || (argument && argument->hasByValAttr()) ||
           (global && global->isConstant());
  }
  if (auto *call = dyn_cast<CallBase>(&instruction))
    if (const std::optional<model::Op> op = ptx::decodePlaceholder(*call))
      return op->is(model::kPure);
  return isInstructionTriviallyDead(&instruction);
}

bool foldInstructions(Function &function) {
  // Without the instructions' flags, nothing is concluded from "signed arithmetic does not overflow".
  const SimplifyQuery query(function.getDataLayout(), nullptr, nullptr, nullptr, nullptr,
                            /*UseInstrInfo=*/false);
  bool changed = false;
  for (Instruction &instruction : instructions(function))
    if (Value *simpler = instruction.use_empty() ? nullptr : simplifyInstruction(&instruction, query)) {
      instruction.replaceAllUsesWith(simpler);
      changed = true;
    }
  for (BasicBlock &block : reverse(function))
    for (Instruction &instruction : make_early_inc_range(reverse(block)))
      if (isRemovable(instruction))
        instruction.eraseFromParent();
  return changed;
}

/// Arithmetic stays under its guard, since the guard may be what keeps it from overflowing.
bool isEmptyArm(BasicBlock &arm) {
  return arm.getSinglePredecessor() && arm.getSingleSuccessor() && all_of(arm, [](Instruction &instruction) {
           return isa<BranchInst, CmpInst, BitCastInst, ZExtInst, SExtInst, UnaryOperator>(instruction);
         });
}

/// Turns a branch that only chooses between values into selects.
bool formSelects(BasicBlock &head, bool pointersToo) {
  auto *branch = dyn_cast<BranchInst>(head.getTerminator());
  if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return false;
  std::array<BasicBlock *, 2> last{&head, &head};
  std::array<BasicBlock *, 2> joins{branch->getSuccessor(0), branch->getSuccessor(1)};
  for (unsigned side : {0, 1})
    if (isEmptyArm(*joins[side]))
      last[side] = std::exchange(joins[side], joins[side]->getSingleSuccessor());
  BasicBlock *join = joins[0];
  // SROA would load through both sides of a select of pointers.
  const auto isPointer = [](PHINode &phi) { return phi.getType()->isPointerTy(); };
  if (join != joins[1] || (!pointersToo && any_of(join->phis(), isPointer)))
    return false;
  for (BasicBlock *arm : last)
    if (arm != &head)
      head.splice(branch->getIterator(), arm, arm->begin(), arm->getTerminator()->getIterator());
  IRBuilder<> builder(branch);
  for (PHINode &phi : join->phis()) {
    Value *chosen = builder.CreateSelect(branch->getCondition(), phi.getIncomingValueForBlock(last[0]),
                                         phi.getIncomingValueForBlock(last[1]));
    if (is_contained(last, &head))
      phi.setIncomingValueForBlock(&head, chosen);
    else
      phi.addIncoming(chosen, &head);
  }
  builder.CreateBr(join);
  branch->eraseFromParent();
  return true;
}

bool foldBranches(Function &function, bool isKernel) {
  if (function.size() == 1)
    return false;
  bool changed = false;
  for (BasicBlock &block : function)
    changed |= ConstantFoldTerminator(&block) || formSelects(block, isKernel);
  changed |= EliminateUnreachableBlocks(function);
  for (BasicBlock &block : make_early_inc_range(function))
    changed |= MergeBlockIntoPredecessor(&block);
  return changed;
}

/// No other thread sees a local, so `volatile` would only keep it from being promoted.
bool dropVolatileOnLocals(Function &function) {
  bool changed = false;
  for (Instruction &instruction : instructions(function)) {
    Value *pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || !instruction.isVolatile() || !isa<AllocaInst>(getUnderlyingObject(pointer)))
      continue;
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      load->setVolatile(false);
    else
      cast<StoreInst>(instruction).setVolatile(false);
    changed = true;
  }
  return changed;
}

bool hasLocals(Function &function) { return any_of(function.getEntryBlock(), IsaPred<AllocaInst>); }

} // namespace

struct Simplifier::Analyses : FunctionAnalysisManager {};

Simplifier::Simplifier() : analyses(std::make_unique<Analyses>()) {
  analyses->registerPass([] { return PassInstrumentationAnalysis(); });
  analyses->registerPass([] { return TargetIRAnalysis(); });
  analyses->registerPass([] { return AssumptionAnalysis(); });
  analyses->registerPass([] { return DominatorTreeAnalysis(); });
  analyses->registerPass([] { return CycleAnalysis(); });
  analyses->registerPass([] { return LoopAnalysis(); });
}

Simplifier::~Simplifier() = default;

void Simplifier::run(Function &function, bool isKernel) {
  foldBranches(function, false);
  bool changed = true;
  for (unsigned round = 0; changed && round < kMaxRounds; ++round) {
    if (hasLocals(function)) {
      SROAPass(SROAOptions::ModifyCFG).run(function, *analyses);
      analyses->clear();
    }
    changed = foldInstructions(function);
    changed = hasLocals(function) && (dropVolatileOnLocals(function) || changed);
    const bool promotedAll = !changed || round > 0;
    changed |= foldBranches(function, isKernel && promotedAll);
  }
}

void Simplifier::fixIrreducibleLoops(Function &function) {
  FixIrreduciblePass().run(function, *analyses);
  analyses->clear();
}

} // namespace warpcheck::ir
