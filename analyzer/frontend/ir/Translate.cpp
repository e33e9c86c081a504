#include "analyzer/frontend/ir/Translate.h"

#include "analyzer/frontend/ir/Passes.h"
#include "analyzer/frontend/ir/Translator.h"
#include "analyzer/model/ControlFlow.h"
#include "analyzer/model/Divisions.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace warpcheck::ir {

using namespace llvm;
using model::OpId;
using model::OpKind;

Translator::Translator(Function &function, const SourceFacts &facts, model::Kernel &kernel)
    : function(function), layout(function.getDataLayout()), kernel(kernel), catalog(kernel, facts),
      builder(kernel) {}

bool Translator::run(const report::Location &definition) {
  builder.site = kernel.site = catalog.site(definition, StringRef(kernel.name).split('<').first);
  const ReversePostOrderTraversal<Function *> order(&function);
  for (BasicBlock *block : order)
    blocks.try_emplace(block, blocks.size());
  kernel.blocks.resize(blocks.size());
  if (!all_of(order, [&](BasicBlock *block) { return translateBlock(*block); }))
    return false;
  for (BasicBlock *block : order)
    completePhis(*block);
  for (const auto &[id, name] : names)
    kernel.valueNames.emplace_back(id, name);
  sort(kernel.valueNames);
  if (!model::normalize(kernel))
    return false;
  model::restoreDivisions(kernel);
  return true;
}

bool Translator::translateBlock(BasicBlock &block) {
  builder.block = blocks.lookup(&block);
  for (Instruction &instruction : block) {
    // What has no place of its own takes that of the instruction before it.
    if (const model::SiteId site = catalog.site(instruction.getDebugLoc().get()); site != model::kNone)
      builder.site = site;
    if (instruction.isTerminator())
      break;
    Parts parts = translateInstruction(instruction);
    if (const StringRef name = sourceNameOf(instruction);
        !name.empty() && parts.size() == 1 && kernel.ops[parts[0]].block != model::kNone)
      names.try_emplace(parts[0], name);
    values[&instruction] = std::move(parts);
  }
  Instruction *end = block.getTerminator();
  auto *branch = dyn_cast<BranchInst>(end);
  const OpId condition = branch && branch->isConditional() ? scalar(branch->getCondition()) : model::kNone;
  model::Block &result = kernel.blocks[builder.block];
  result.site = builder.site;
  result.condition = condition;
  result.traps = isa<UnreachableInst>(end);
  for (BasicBlock *next : successors(&block)) {
    result.successors.push_back(blocks.lookup(next));
    kernel.blocks[blocks.lookup(next)].predecessors.push_back(builder.block);
  }
  return isa<BranchInst, ReturnInst, UnreachableInst>(end);
}

Parts Translator::translateInstruction(Instruction &instruction) {
  if (isa<PHINode>(instruction)) {
    Parts parts;
    for (const Leaf &leaf : leaves(instruction.getType()))
      parts.push_back(builder.add({.kind = OpKind::Phi, .width = leaf.width, .flags = leaf.flags}));
    return parts;
  }
  if (auto *local = dyn_cast<AllocaInst>(&instruction)) {
    if (!isa<ConstantInt>(local->getArraySize()))
      builder.unmodelled("a local array of run-time size");
    return {addressOf(catalog.object(*local))};
  }
  if (auto *load = dyn_cast<LoadInst>(&instruction))
    return access(*load, load->getPointerOperand(), load->getType(), nullptr);
  if (auto *store = dyn_cast<StoreInst>(&instruction))
    return access(*store, store->getPointerOperand(), store->getValueOperand()->getType(),
                  store->getValueOperand());
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(instruction))
    return atomic(instruction);
  if (auto *called = dyn_cast<CallBase>(&instruction))
    return call(*called);
  return translatePure(cast<Operator>(instruction));
}

void Translator::completePhis(BasicBlock &block) {
  for (PHINode &phi : block.phis()) {
    const auto &predecessors = kernel.blocks[blocks.lookup(&block)].predecessors;
    const Parts results = values.lookup(&phi);
    for (const OpId result : results)
      kernel.ops[result].operands.resize(predecessors.size());
    for (const auto [source, value] : zip(phi.blocks(), phi.incoming_values())) {
      const size_t position = find(predecessors, blocks.lookup(source)) - predecessors.begin();
      for (const auto [result, operand] : zip(results, partsOf(value))) {
        kernel.ops[result].operands[position] = operand;
        // A counter is named after its step, since its start may be another variable.
        if (const StringRef name = names.lookup(operand);
            !name.empty() && (operand > result || !names.contains(result)))
          names[result] = name;
      }
    }
  }
}

Parts Translator::partsOf(Value *value) {
  if (const auto known = values.find(value); known != values.end())
    return known->second;
  // What a constant or an argument needs goes into the entry, which comes before every use.
  const model::BlockId block = std::exchange(builder.block, 0);
  Parts parts;
  if (auto *constant = dyn_cast<Constant>(value))
    parts = translateConstant(*constant);
  else if (auto *argument = dyn_cast<Argument>(value))
    parts = translateArgument(*argument);
  builder.block = block;
  return values[value] = parts;
}

OpId Translator::addressOf(uint32_t object) {
  return builder.add(
      {.kind = OpKind::ObjectAddress, .width = 64, .flags = model::kPointer, .immediate = object});
}

Parts Translator::translateConstant(Constant &constant) {
  if (auto *variable = dyn_cast<GlobalVariable>(&constant))
    return {addressOf(catalog.object(*variable))};
  if (isa<ConstantExpr>(constant))
    return translatePure(cast<Operator>(constant));
  Type *type = constant.getType();
  Parts parts;
  if (type->isAggregateType() || type->isVectorTy()) {
    for (unsigned index = 0; Constant *element = constant.getAggregateElement(index); ++index)
      append_range(parts, partsOf(element));
    return parts;
  }
  if (!isa<ConstantInt, ConstantFP, ConstantPointerNull, UndefValue>(constant))
    return builder.opaque(constant.getName(), leaves(type), {});
  APInt bits(64, 0);
  if (auto *integer = dyn_cast<ConstantInt>(&constant))
    bits = integer->getValue();
  else if (auto *real = dyn_cast<ConstantFP>(&constant))
    bits = real->getValue().bitcastToAPInt();
  for (const Leaf &leaf : leaves(type))
    parts.push_back(isa<UndefValue>(constant)
                        ? builder.undefined(leaf.width)
                        : builder.constant(leaf.width,
                                           bits.extractBitsAsZExtValue(leaf.width, leaf.offset * 8),
                                           leaf.flags));
  return parts;
}

Parts Translator::translateArgument(Argument &argument) {
  const unsigned number = argument.getArgNo();
  const auto shape = leaves(argument.getType());
  if (number >= kernel.parameters.size() || shape.size() != 1)
    return builder.opaque("argument " + std::to_string(number), shape, {});
  model::Parameter &parameter = kernel.parameters[number];
  if (parameter.object != model::kNone && argument.getType()->isPointerTy())
    return {addressOf(parameter.object)};
  parameter.width = shape[0].width;
  return {builder.add(
      {.kind = OpKind::Argument, .width = shape[0].width, .flags = shape[0].flags, .immediate = number})};
}

bool translate(Function &function, const report::Location &definition, const SourceFacts &facts,
               model::Kernel &kernel) {
  return Translator(function, facts, kernel).run(definition);
}

} // namespace warpcheck::ir
