#include "tests/lowering/Lower.h"

#include "analyzer/frontend/ast/Kernels.h"
#include "analyzer/frontend/ast/Lowering.h"
#include "analyzer/frontend/parse/Parse.h"

#include <gmock/gmock.h>

namespace warpcheck::tests {

std::map<std::string, model::Kernel> lowerAll(const std::string &source, const std::string &architecture) {
  std::map<std::string, model::Kernel> kernels;
  const auto lower = [&](clang::ASTContext &context, clang::Preprocessor &preprocessor) {
    frontend::Libraries libraries(preprocessor);
    std::vector<const clang::FunctionDecl *> functions;
    for (const frontend::KernelDefinition &definition : frontend::findKernels(context, libraries))
      llvm::append_range(functions, definition.instantiations);
    frontend::Reach reach(context);
    frontend::Lowering lowering(context, preprocessor, reach, functions, 1);
    report::UnitResult result;
    for (const clang::FunctionDecl *function : functions)
      if (llvm::Expected<model::Kernel> kernel = lowering.lower(*function))
        kernels.emplace(kernel->name, *kernel);
      else
        result.errors.emplace_back(llvm::toString(kernel.takeError()));
    return result;
  };
  const report::UnitResult result =
      frontend::parseUnit({.file = "k.cu", .architecture = architecture, .contents = source}, lower);
  EXPECT_THAT(result.errors, testing::IsEmpty());
  return kernels;
}

std::vector<const model::Op *> opsOf(const model::Kernel &kernel, model::OpKind kind) {
  std::vector<const model::Op *> found;
  for (const model::Block &block : kernel.blocks)
    for (const model::OpId id : block.ops)
      if (kernel.ops[id].kind == kind)
        found.push_back(&kernel.ops[id]);
  return found;
}

} // namespace warpcheck::tests
