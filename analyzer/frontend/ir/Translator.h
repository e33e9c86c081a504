#pragma once

#include "analyzer/frontend/ir/Catalog.h"
#include "analyzer/frontend/ir/Scalars.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace warpcheck::ir {

/// The state of one translate(). Blocks and operands are in Translate.cpp, pure instructions in
/// TranslateValues.cpp, and accesses and calls in TranslateEffects.cpp.
class Translator {
public:
  Translator(llvm::Function &function, const SourceFacts &facts, model::Kernel &kernel);
  bool run(const report::Location &definition);

private:
  bool translateBlock(llvm::BasicBlock &block);
  Parts translateInstruction(llvm::Instruction &instruction);
  void completePhis(llvm::BasicBlock &block);
  Parts partsOf(llvm::Value *value);
  model::OpId scalar(llvm::Value *value) { return partsOf(value).front(); }
  Parts translateConstant(llvm::Constant &constant);
  Parts translateArgument(llvm::Argument &argument);
  model::OpId addressOf(uint32_t object);
  llvm::SmallVector<Leaf, 2> leaves(llvm::Type *type) const { return leavesOf(type, layout); }

  /// For instructions and constant expressions alike.
  Parts translatePure(llvm::Operator &operation);
  Parts uninterpreted(llvm::User &operation, llvm::StringRef name);
  Parts arithmetic(llvm::Operator &operation);
  Parts wideArithmetic(llvm::Operator &operation);
  Parts floating(llvm::Operator &operation, model::FloatOp op);
  model::OpId floatOp(model::FloatOp op, unsigned width, llvm::ArrayRef<model::OpId> operands);
  Parts conversion(llvm::Operator &operation);
  Parts comparison(llvm::CmpInst &compare);
  model::OpId compareIntegers(llvm::CmpInst::Predicate predicate, model::OpId a, model::OpId b);
  model::OpId compareFloats(llvm::CmpInst::Predicate predicate, model::OpId a, model::OpId b);
  Parts selection(llvm::SelectInst &select);
  Parts elementAddress(llvm::GEPOperator &element);
  Parts member(llvm::Instruction &access, llvm::ArrayRef<unsigned> indices);
  Parts vectorElement(llvm::Operator &access);
  Parts shuffled(llvm::ShuffleVectorInst &shuffle);

  Parts access(llvm::Instruction &instruction, llvm::Value *pointer, llvm::Type *type, llvm::Value *stored);
  Parts atomic(llvm::Instruction &instruction);
  Parts call(llvm::CallBase &call);
  Parts placeholder(llvm::CallBase &call, model::Op op);

  llvm::Function &function;
  const llvm::DataLayout &layout;
  model::Kernel &kernel;
  Catalog catalog;
  Builder builder;
  llvm::DenseMap<const llvm::BasicBlock *, model::BlockId> blocks;
  llvm::DenseMap<const llvm::Value *, Parts> values;
  llvm::DenseMap<model::OpId, llvm::StringRef> names;
};

} // namespace warpcheck::ir
