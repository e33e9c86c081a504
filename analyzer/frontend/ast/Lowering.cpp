#include "analyzer/frontend/ast/Lowering.h"

#include "analyzer/frontend/ast/Kernels.h"
#include "analyzer/frontend/ast/Places.h"
#include "analyzer/frontend/ast/Subjects.h"
#include "analyzer/frontend/ir/Inliner.h"
#include "analyzer/frontend/ir/Translate.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTDiagnostic.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/CodeGenOptions.h>
#include <clang/Basic/FileManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

namespace warpcheck::frontend {
namespace {

using namespace clang;

/// Reach misses a callee only through rare constructs, and each new attempt finds one more level of them.
constexpr unsigned kMaxAttempts = 4;

/// Keeps the code generator's errors from its engine, since it drops the whole module once that has seen one.
class GeneratorErrors : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    if (level < DiagnosticsEngine::Error)
      return;
    llvm::SmallString<128> text;
    diagnostic.FormatDiagnostic(text);
    // The others are about the target, such as a builtin that it lacks, and leave the code whole.
    if (text.starts_with("cannot compile"))
      unsupported.emplace_back(diagnostic.getLocation(), text.str());
    engine->Reset(/*soft=*/true);
  }

  DiagnosticsEngine *engine = nullptr;
  std::vector<std::pair<SourceLocation, std::string>> unsupported;
};

CodeGenOptions generatorOptions() {
  CodeGenOptions options;
  options.setDebugInfo(llvm::codegenoptions::DebugLineTablesOnly);
  options.DebugColumnInfo = true;
  options.DwarfVersion = 4;          // later versions hash every source file
  options.DebugCompilationDir = "/"; // keeps file names as they are spelled
  options.DisableO0ImplyOptNone = true;
  options.DisableLifetimeMarkers = true;
  options.StrictReturn = false;
  options.RelaxedAliasing = true;
  return options;
}

bool canBeEmitted(const ValueDecl &decl) {
  if (decl.isInvalidDecl() || decl.isTemplated())
    return false;
  if (const auto *function = dyn_cast<FunctionDecl>(&decl))
    return function->doesThisDeclarationHaveABody() && !function->hasSkippedBody() && !function->isTrivial();
  const auto &variable = cast<VarDecl>(decl);
  return variable.isFileVarDecl() && variable.isThisDeclarationADefinition() == VarDecl::Definition;
}

} // namespace

class Lowering::State {
public:
  State(ASTContext &context, Preprocessor &preprocessor, Reach &reach, double budget)
      : context(context), preprocessor(preprocessor), reach(reach), inliner(facts, budget) {
    errors.engine = &diagnostics;
    diagnostics.setSourceManager(&context.getSourceManager());
    diagnostics.setIgnoreAllWarnings(true);
    diagnostics.SetArgToStringFn(&FormatASTNodeDiagnosticArgument, &context);
  }

  void generate(llvm::ArrayRef<const FunctionDecl *> kernels) {
    for (const FunctionDecl *kernel : kernels)
      needs.insert_range(reach.from(*kernel));
    // A shared variable that a lambda names may be among these. Clang would emit it a second time, and that
    // copy would take its symbol.
    context.CUDADeviceVarODRUsedByHost.clear();
    unsigned attempt = 0;
    do
      replay();
    while (++attempt < kMaxAttempts && addMissingDefinitions());
    gatherFacts();
    subjects.emplace(context, needs.getArrayRef());
  }

  llvm::Expected<model::Kernel> lower(const FunctionDecl &instantiation) {
    if (const std::string error = unsupportedIn(instantiation); !error.empty())
      return llvm::createStringError("Clang " + error);
    llvm::Module *module = generator->GetModule();
    llvm::Function *function =
        module ? module->getFunction(generator->GetMangledName(GlobalDecl(&instantiation))) : nullptr;
    if (!function || function->isDeclaration())
      return llvm::createStringError("Clang generated no code for it");
    inliner.flatten(*function);
    model::Kernel kernel = declareKernel(instantiation);
    if (!ir::translate(*function, place(writtenAs(instantiation).getLocation()), facts, kernel))
      return llvm::createStringError("its control flow has a computed goto or a loop with several entries");
    subjects->spell(kernel);
    return kernel;
  }

private:
  report::Location place(SourceLocation location) const {
    return placeOf(context.getSourceManager(), location);
  }

  void replay() {
    generator =
        CreateLLVMCodeGen(diagnostics, "warpcheck", preprocessor.getFileManager().getVirtualFileSystemPtr(),
                          preprocessor.getHeaderSearchInfo().getHeaderSearchOpts(),
                          preprocessor.getPreprocessorOpts(), options, llvmContext);
    generator->Initialize(context);
    for (const Summary *summary : needs)
      if (canBeEmitted(*summary->definition))
        generator->HandleTopLevelDecl(DeclGroupRef(const_cast<ValueDecl *>(summary->definition)));
    generator->HandleTranslationUnit(context);
  }

  const FunctionDecl *definitionOf(llvm::StringRef symbol) const {
    const auto *declared = dyn_cast_or_null<FunctionDecl>(generator->GetDeclForMangledName(symbol));
    if (!declared || declared->hasBody())
      return declared;
    // The toolkit declares some of Clang's C functions again inside a namespace, and Clang keeps the two
    // apart.
    if (declared->isExternC())
      for (const NamedDecl *other : context.getTranslationUnitDecl()->lookup(declared->getDeclName()))
        if (const auto *function = dyn_cast<FunctionDecl>(other);
            function && function->isExternC() && function->hasBody())
          return function;
    return nullptr;
  }

  bool addMissingDefinitions() {
    const size_t before = needs.size();
    if (!generator->GetModule())
      return false;
    for (const llvm::Function &function : *generator->GetModule()) {
      const FunctionDecl *decl =
          function.isDeclaration() && !function.use_empty() ? definitionOf(function.getName()) : nullptr;
      if (!decl || decl->hasAttr<CUDAGlobalAttr>())
        continue;
      if (const std::vector<const Summary *> more = reach.from(*decl); firstError(more).empty())
        needs.insert_range(more);
    }
    return needs.size() > before;
  }

  void addName(const VarDecl &local) {
    facts.localNames.insert(local.getName());
    if (const auto *lambda =
            local.hasInit() ? dyn_cast<LambdaExpr>(local.getInit()->IgnoreImplicit()) : nullptr) {
      const report::Location start = place(lambda->getCallOperator()->getLocation());
      // Debug information gives only a function's line.
      std::string &name = facts.lambdas.try_emplace({start.file, start.line}, local.getName()).first->second;
      if (name != local.getName())
        name.clear();
    }
  }

  void gatherFacts() {
    Libraries libraries(preprocessor);
    for (const Summary *summary : needs) {
      const auto *function = dyn_cast<FunctionDecl>(summary->definition);
      const SourceLocation location =
          function ? writtenAs(*function).getLocation() : summary->definition->getLocation();
      if (libraries.contain(location))
        facts.libraryFiles.insert(place(location).file);
      for (const auto &[where, kind] : summary->jumps)
        facts.jumps[place(where)] = {kind, where.isMacroID()};
      for (const VarDecl *local : summary->locals)
        if (local->getIdentifier())
          addName(*local);
    }
    if (const llvm::Module *module = generator->GetModule())
      for (const llvm::GlobalVariable &global : module->globals())
        if (const auto *decl = dyn_cast_or_null<VarDecl>(generator->GetDeclForMangledName(global.getName())))
          facts.globals[global.getName()] = {decl->getNameAsString(), place(decl->getLocation())};
  }

  std::string unsupportedIn(const FunctionDecl &kernel) {
    const SourceManager &sources = context.getSourceManager();
    for (const auto &[location, message] : errors.unsupported)
      for (const Summary *summary : reach.from(kernel)) {
        const Stmt *body = summary->definition->getBody();
        const CharSourceRange range =
            body ? sources.getExpansionRange(body->getSourceRange()) : CharSourceRange();
        if (location.isValid() && range.isValid() &&
            sources.isPointWithin(sources.getExpansionLoc(location), range.getBegin(), range.getEnd()))
          return message;
      }
    return {};
  }

  ASTContext &context;
  Preprocessor &preprocessor;
  Reach &reach;
  llvm::SetVector<const Summary *> needs;
  GeneratorErrors errors;
  DiagnosticOptions diagnosticOptions;
  DiagnosticsEngine diagnostics{DiagnosticIDs::create(), diagnosticOptions, &errors,
                                /*ShouldOwnClient=*/false};
  CodeGenOptions options = generatorOptions();
  llvm::LLVMContext llvmContext;
  std::unique_ptr<CodeGenerator> generator;
  ir::SourceFacts facts;
  ir::Inliner inliner;
  std::optional<Subjects> subjects;
};

Lowering::Lowering(ASTContext &context, Preprocessor &preprocessor, Reach &reach,
                   llvm::ArrayRef<const FunctionDecl *> kernels, double budget)
    : state(std::make_unique<State>(context, preprocessor, reach, budget)) {
  state->generate(kernels);
}

Lowering::~Lowering() = default;

llvm::Expected<model::Kernel> Lowering::lower(const FunctionDecl &kernel) { return state->lower(kernel); }

} // namespace warpcheck::frontend
