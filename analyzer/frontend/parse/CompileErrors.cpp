#include "analyzer/frontend/parse/CompileErrors.h"

#include "analyzer/frontend/parse/Dialect.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>
#include <llvm/Support/Regex.h>

namespace warpcheck::frontend {
namespace {

constexpr size_t kMostErrorsShown = 10;

bool isSemantic(unsigned id) {
  return id >= clang::diag::DIAG_START_AST && id < clang::diag::DIAG_START_ANALYSIS;
}
bool isLexical(unsigned id) {
  return id >= clang::diag::DIAG_START_LEX && id < clang::diag::DIAG_START_PARSE;
}

/// A template that a broken host function names may be uninstantiated for just that reason.
bool hidesKernel(llvm::StringRef text, llvm::ArrayRef<report::KernelVerdict> kernels) {
  return llvm::any_of(kernels, [&](const report::KernelVerdict &kernel) {
    llvm::StringRef name = kernel.name;
    name = name.substr(name.rfind(':') + 1);
    return kernel.instantiations == 0 &&
           llvm::Regex("[^[:alnum:]_]" + llvm::Regex::escape(name) + "[^[:alnum:]_]").match(text);
  });
}

std::vector<std::string> shortened(std::vector<std::string> messages) {
  if (messages.size() > kMostErrorsShown) {
    size_t more = messages.size() - kMostErrorsShown;
    messages.resize(kMostErrorsShown);
    messages.back() += "\nand " + std::to_string(more) + " more errors in this unit";
  }
  return messages;
}

} // namespace

void CompileErrors::BeginSourceFile(const clang::LangOptions &language,
                                    const clang::Preprocessor *preprocessor) {
  options.ShowPresumedLoc = true;
  printer.BeginSourceFile(language, preprocessor);
}

void CompileErrors::EndSourceFile() {
  printer.EndSourceFile();
  sema = nullptr;
}

CompileErrors::Error CompileErrors::classify(const clang::Diagnostic &diagnostic) const {
  if (!sema || isLexical(diagnostic.getID()))
    return {};
  auto functions = currentFunctions(*sema);
  // Clang reports last of all that a __host__ __device__ function calls a host one; nvcc only warns.
  if (functions.empty())
    return {.contained = diagnostic.getID() == clang::diag::err_ref_bad_target};
  const clang::FunctionDecl *function = functions.back();
  // An unknown name often trips the parser as well.
  bool followsError = !errors.empty() && errors.back().function == function && errors.back().contained;
  const clang::SourceManager &sources = sema->getSourceManager();
  bool atEnd = diagnostic.getLocation().isFileID() &&
               sources.getFileOffset(diagnostic.getLocation()) + 2 >=
                   sources.getFileIDSize(sources.getFileID(diagnostic.getLocation()));
  bool syntaxWhole = isSemantic(diagnostic.getID()) || (followsError && !atEnd);
  return {.contained = syntaxWhole && !function->hasAttr<clang::CUDAGlobalAttr>(), .function = function};
}

void CompileErrors::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                     const clang::Diagnostic &diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  if (level != clang::DiagnosticsEngine::Note)
    inError = level >= clang::DiagnosticsEngine::Error;
  if (!inError)
    return;
  stopped |= level == clang::DiagnosticsEngine::Fatal;
  if (level != clang::DiagnosticsEngine::Note)
    errors.push_back(stopped ? Error() : classify(diagnostic));
  if (auto repair = repairFor(diagnostic))
    repairs.push_back(*repair);
  printer.HandleDiagnostic(level, diagnostic);
  errors.back().text += std::exchange(printed, "");
}

void CompileErrors::readErringFunctions() {
  llvm::DenseSet<const clang::FunctionDecl *> seen;
  for (const Error &error : errors) {
    if (!error.function)
      continue;
    const clang::FunctionDecl *pattern = error.function->getTemplateInstantiationPattern();
    const clang::FunctionDecl *written = pattern ? pattern : error.function;
    const clang::SourceManager &sources = sema->getSourceManager();
    if (seen.insert(written).second)
      erringText += clang::Lexer::getSourceText(sources.getExpansionRange(written->getSourceRange()), sources,
                                                sema->getLangOpts());
  }
}

void CompileErrors::addTo(report::UnitResult &result) const {
  bool costsKernel = !result.errors.empty() || hidesKernel(erringText, result.kernels);
  std::vector<std::string> grave;
  std::vector<std::string> harmless;
  for (const Error &error : errors)
    (error.contained && !costsKernel ? harmless : grave).push_back(llvm::StringRef(error.text).rtrim().str());
  auto position = result.errors.begin();
  for (std::string &text : shortened(std::move(grave)))
    position = std::next(result.errors.emplace(position, std::move(text), /*isDiagnostic=*/true));
  llvm::append_range(result.remarks, shortened(std::move(harmless)));
}

} // namespace warpcheck::frontend
