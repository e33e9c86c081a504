#include "analyzer/frontend/ptx/Expand.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cstdlib>

/// Any text in an asm statement expands to valid IR.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  llvm::LLVMContext context;
  llvm::Module module("fuzz", context);
  llvm::IRBuilder<> builder(context);
  auto *type =
      llvm::FunctionType::get(llvm::StructType::get(builder.getInt32Ty(), builder.getInt64Ty()),
                              {builder.getInt32Ty(), builder.getPtrTy(), builder.getFloatTy()}, false);
  auto *function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "kernel", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  auto *assembly = llvm::InlineAsm::get(type, std::string(data, data + size), "=r,=l,r,l,f", true);
  builder.CreateRet(
      builder.CreateCall(assembly, {function->getArg(0), function->getArg(1), function->getArg(2)}));
  warpcheck::ptx::expand(*function);
  if (llvm::verifyModule(module, &llvm::errs()))
    std::abort();
  return 0;
}
