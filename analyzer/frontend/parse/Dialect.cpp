#include "analyzer/frontend/parse/Dialect.h"

#include "analyzer/command/Toolkit.h"
#include "analyzer/frontend/parse/ExecutionSpaces.h"
#include "analyzer/frontend/parse/InlineAsm.h"
#include "analyzer/frontend/parse/Instantiations.h"
#include "analyzer/frontend/parse/LazyLoading.h"
#include "analyzer/frontend/parse/Macros.h"
#include "analyzer/frontend/parse/MissingHeaders.h"
#include "analyzer/frontend/parse/SharedVariables.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclGroup.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

namespace warpcheck::frontend {
namespace {

/// Errors for code that nvcc takes, after which Clang goes on with just the meaning that nvcc gives it.
constexpr auto kRecoveredErrors = std::to_array<unsigned>({
    clang::diag::err_missing_dependent_template_keyword,
    clang::diag::err_attributes_not_allowed, // __shared__ alignas(16) T x
    clang::diag::err_attributes_misplaced,
    clang::diag::err_pragma_loop_precedes_nonloop, // a stray #pragma unroll
    clang::diag::err_attribute_invalid_on_decl,
    clang::diag::err_pragma_loop_compatibility, // two of them
    clang::diag::err_alignas_underaligned,
    clang::diag::err_cuda_nonstatic_constdev, // __device__ __shared__ T x
    clang::diag::err_member_extra_qualification,
    clang::diag::err_switch_into_protected_scope,
    clang::diag::err_template_param_shadow,
    clang::diag::err_typecheck_invalid_restrict_not_pointer, // int __restrict__ *p, in older toolkits
});

/// To Clang every lambda may run on the device; to nvcc only one that says so or lies in device code.
bool runsOnDevice(const clang::FunctionDecl &function) {
  const auto *device = function.getAttr<clang::CUDADeviceAttr>();
  return function.hasAttr<clang::CUDAGlobalAttr>() ||
         (device && !(device->isImplicit() && clang::isLambdaCallOperator(&function)));
}

using Functions = llvm::DenseSet<const clang::FunctionDecl *>;

PendingRepairs &pendingRepairs() {
  thread_local PendingRepairs pending;
  return pending;
}

/// Sits in front of the tool's own consumer during the parse, and notes the device functions with errors.
class ErrorWatch : public clang::DiagnosticConsumer {
public:
  ErrorWatch(clang::Sema &sema, Instantiations instantiations, ExecutionSpaces &spaces, bool keepRepairs)
      : next(sema.getDiagnostics().getClient()), owned(sema.getDiagnostics().takeClient()), sema(sema),
        instantiations(std::move(instantiations)), spaces(spaces), keepRepairs(keepRepairs) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override {
    spaces.note(diagnostic, level == clang::DiagnosticsEngine::Note);
    if (level != clang::DiagnosticsEngine::Note)
      silent = instantiations.concernsAnotherUnit(diagnostic) || keepBack(diagnostic);
    else if (!silent)
      keepBack(diagnostic); // too late for its error, but the unit is still parsed again
    if (level >= clang::DiagnosticsEngine::Error)
      for (const clang::FunctionDecl *function : currentFunctions(sema))
        if (runsOnDevice(*function))
          damaged.insert(function);
    if (!silent)
      next->HandleDiagnostic(level, diagnostic);
  }
  void EndSourceFile() override { next->EndSourceFile(); }

  /// Gives the engine its own consumer back, which destroys this one.
  Functions detach() {
    Functions result = std::move(damaged);
    bool owns = owned != nullptr;
    sema.getDiagnostics().setClient(owns ? owned.release() : next, owns);
    return result;
  }

private:
  bool keepBack(const clang::Diagnostic &diagnostic) const {
    std::optional<Repair> repair = keepRepairs ? repairFor(diagnostic, &sema) : std::nullopt;
    if (repair)
      pendingRepairs().repairs.push_back(*repair);
    return repair.has_value();
  }

  clang::DiagnosticConsumer *next;
  std::unique_ptr<clang::DiagnosticConsumer> owned;
  clang::Sema &sema;
  Instantiations instantiations;
  ExecutionSpaces &spaces;
  bool keepRepairs;
  Functions damaged;
  bool silent = false;
};

/// Restores the shared variables in a declaration that is no template, and marks its damaged functions.
void finish(clang::Decl &decl, const Functions &damaged) {
  if (auto *variable = llvm::dyn_cast<clang::VarDecl>(&decl))
    restoreSharedVariable(*variable);
  if (auto *befriended = llvm::dyn_cast<clang::FriendDecl>(&decl); befriended && befriended->getFriendDecl())
    finish(*befriended->getFriendDecl(), damaged);
  auto *context = llvm::dyn_cast<clang::DeclContext>(&decl);
  if (!context || context->isDependentContext())
    return;
  if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(&decl))
    if (damaged.contains(function) || damaged.contains(function->getTemplateInstantiationPattern()))
      function->setInvalidDecl();
  for (clang::Decl *member : context->noload_decls())
    finish(*member, damaged);
}

class DialectConsumer : public clang::SemaConsumer {
public:
  DialectConsumer(Instantiations instantiations, bool keepRepairs)
      : instantiations(std::move(instantiations)), keepRepairs(keepRepairs) {}

  void InitializeSema(clang::Sema &sema) override {
    this->sema = &sema;
    watch = new ErrorWatch(sema, std::move(instantiations), spaces, keepRepairs);
    sema.getDiagnostics().setClient(watch, /*ShouldOwnClient=*/true);
  }

  /// Each instantiated function comes by here too. What a precompiled header holds was finished with it.
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    llvm::append_range(parsed, group);
    for (clang::Decl *decl : group)
      if (auto *function = llvm::dyn_cast<clang::FunctionDecl>(decl)) {
        hideDynamicSharedNames(*function);
        HandleCXXImplicitFunctionInstantiation(function);
      }
    return true;
  }
  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl *function) override {
    if (clang::FunctionDecl *pattern = function->getTemplateInstantiationPattern(/*ForDefinition=*/false))
      pattern->setIsUsed();
  }
  void HandleInterestingDecl(clang::DeclGroupRef) override {}

  void HandleTranslationUnit(clang::ASTContext &) override {
    if (sema->TUKind == clang::TU_Prefix)
      instantiateVirtualFunctions(*sema);
    Functions damaged = watch->detach();
    llvm::append_range(pendingRepairs().repairs, spaces.repairs(*sema, parsed));
    for (clang::Decl *decl : parsed)
      finish(*decl, damaged);
    if (sema->TUKind == clang::TU_Prefix)
      prepareLazyLoading(*sema);
  }

private:
  Instantiations instantiations;
  bool keepRepairs;
  std::vector<clang::Decl *> parsed;
  ExecutionSpaces spaces;
  clang::Sema *sema = nullptr;
  ErrorWatch *watch = nullptr; ///< owned by the engine
};

InstantiationSource &instantiationSource() {
  static InstantiationSource source = nullptr;
  return source;
}

/// For a plain Clang command, which lacks what devicePassCommand() would have put there.
void supplyHeaders(clang::CompilerInstance &compiler) {
  const clang::PreprocessorOptions &options = compiler.getPreprocessorOpts();
  if (!options.ImplicitPCHInclude.empty() || llvm::any_of(options.Includes, command::isPrelude))
    return;
  clang::Preprocessor &preprocessor = compiler.getPreprocessor();
  for (const auto &folder : compiler.getHeaderSearchOpts().UserEntries)
    if (auto cccl = compiler.getFileManager().getOptionalDirectoryRef(folder.Path + "/cccl"))
      preprocessor.getHeaderSearchInfo().AddSystemSearchPath({*cccl, clang::SrcMgr::C_System, false});
  includeOwnHeader(preprocessor, command::preludePath());
}

class DialectAction : public clang::PluginASTAction {
public:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance &compiler,
                 const std::vector<std::string> &arguments) override {
    requested = arguments;
    keepRepairs = std::erase(requested, kReportEveryError) == 0;
    return compiler.getLangOpts().CUDA;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        llvm::StringRef file) override {
    // The stand-ins of shared variables may have any constructor.
    compiler.getLangOpts().GPUAllowDeviceInit = true;
    // clangd would skip the bodies of device helpers in headers.
    compiler.getFrontendOpts().SkipFunctionBodies = false;
    // Or else each user of a precompiled header, and each edit after a preamble, instantiates them anew.
    compiler.getLangOpts().PCHInstantiateTemplates =
        compiler.getFrontendOpts().ProgramAction == clang::frontend::GeneratePCH;
    for (unsigned error : kRecoveredErrors)
      compiler.getDiagnostics().setSeverity(error, clang::diag::Severity::Ignored, {});
    supplyHeaders(compiler);
    supplyMissingHeaders(compiler.getPreprocessor());
    defineMacrosAsNvcc(compiler.getPreprocessor());
    pendingRepairs() = {.compiler = &compiler};
    if (instantiationSource() && compiler.getFrontendOpts().ProgramAction != clang::frontend::GeneratePCH)
      llvm::append_range(requested, instantiationSource()(file));
    return std::make_unique<DialectConsumer>(Instantiations(compiler.getSourceManager(), requested),
                                             keepRepairs);
  }

private:
  std::vector<std::string> requested;
  bool keepRepairs = false;
};

} // namespace

void enableNvccDialect(InstantiationSource source) {
  static clang::ParsedAttrInfoRegistry::Add<SharedAttribute> attribute("warpcheck-shared", "");
  static clang::PragmaHandlerRegistry::Add<AsmPragma> pragma("warpcheck-asm", "");
  static clang::FrontendPluginRegistry::Add<DialectAction> plugin(kDialectPlugin, "");
  if (source)
    instantiationSource() = source;
}

PendingRepairs takePendingRepairs() { return std::exchange(pendingRepairs(), {}); }

bool isUninstantiatedTemplate(const clang::FunctionDecl &function) {
  // Calls of an invalid template fail without instantiating it.
  return function.isDependentContext() && !function.isInvalidDecl() && function.hasBody() &&
         !function.isUsed(/*CheckUsedAttr=*/false);
}

llvm::SmallVector<const clang::FunctionDecl *, 2> currentFunctions(const clang::Sema &sema) {
  llvm::SmallVector<const clang::FunctionDecl *, 2> functions;
  for (const clang::DeclContext *context = sema.CurContext; context; context = context->getLexicalParent())
    if (const auto *function = llvm::dyn_cast<clang::FunctionDecl>(context))
      functions.push_back(function);
  return functions;
}

} // namespace warpcheck::frontend
