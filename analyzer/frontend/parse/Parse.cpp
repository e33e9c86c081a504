#include "analyzer/frontend/parse/Parse.h"

#include "analyzer/command/DevicePass.h"
#include "analyzer/report/Merge.h"
#include "analyzer/support/Files.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>

namespace warpcheck::frontend {
namespace {

class Consumer : public clang::ASTConsumer {
public:
  std::function<void(clang::ASTContext &)> done;
  void HandleTranslationUnit(clang::ASTContext &context) override { done(context); }
};

class Action : public clang::ASTFrontendAction {
public:
  Action(UnitVisitor visit, report::UnitResult &result) : visit(visit), result(result) {}
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef) override {
    auto consumer = std::make_unique<Consumer>();
    consumer->done = [&](clang::ASTContext &context) { result = visit(context, compiler.getPreprocessor()); };
    return consumer;
  }

private:
  UnitVisitor visit;
  report::UnitResult &result;
};

} // namespace

report::UnitResult parseUnit(const command::Unit &unit, UnitVisitor visit) {
  report::UnitResult result;
  auto words = command::devicePassCommand(unit);
  if (!words)
    return {.errors = {llvm::toString(words.takeError())}};
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  if (unit.contents) {
    auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(words->back(), 0, llvm::MemoryBuffer::getMemBufferCopy(*unit.contents));
    files->pushOverlay(memory);
  }
  words->insert(words->begin() + 1, {"-fsyntax-only", "-w"});
  auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), files);
  clang::tooling::ToolInvocation invocation(*words, std::make_unique<Action>(visit, result), manager.get());
  if (!invocation.run())
    result.errors.push_back(unit.file + " does not parse");
  report::forEachPath(result,
                      [](std::string &path) { path = path.empty() ? path : support::canonicalPath(path); });
  return result;
}

} // namespace warpcheck::frontend
