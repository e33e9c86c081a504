#include "analyzer/frontend/parse/CompileErrors.h"

#include "analyzer/frontend/parse/Dialect.h"
#include "analyzer/frontend/parse/LaterNames.h"
#include "analyzer/frontend/parse/MissingHeaders.h"
#include "analyzer/model/Reasons.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>

#include <llvm/Support/FormatVariadic.h>

namespace warpcheck::frontend {
namespace {

constexpr size_t kMostErrorsShown = 10;

bool isSemantic(unsigned id) {
  return id >= clang::diag::DIAG_START_AST && id < clang::diag::DIAG_START_ANALYSIS;
}
bool isLexical(unsigned id) {
  return id >= clang::diag::DIAG_START_LEX && id < clang::diag::DIAG_START_PARSE;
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
  return {.contained = syntaxWhole && !function->hasAttr<clang::CUDAGlobalAttr>(),
          .leavesSyntaxWhole = syntaxWhole,
          .function = function};
}

void CompileErrors::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                     const clang::Diagnostic &diagnostic) {
  DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
  if (level != clang::DiagnosticsEngine::Note)
    inError = level >= clang::DiagnosticsEngine::Error;
  if (!inError)
    return;
  stopped |= level == clang::DiagnosticsEngine::Fatal;
  if (level != clang::DiagnosticsEngine::Note) {
    errors.push_back(stopped ? Error() : classify(diagnostic));
    losses.noteError(errors.back().function, diagnostic.getLocation());
  }
  if (auto repair = repairFor(diagnostic, sema))
    repairs.push_back(*repair);
  printer.HandleDiagnostic(level, diagnostic);
  errors.back().text += std::exchange(printed, "") + (sema ? adviceOnArchitecture(diagnostic, *sema) : "");
}

void CompileErrors::readLosses(const clang::ASTContext &context) {
  std::erase_if(errors, [](const Error &error) {
    return error.function && error.leavesSyntaxWhole && isUninstantiatedTemplate(*error.function);
  });
  losses.read(context);
  isIncomplete = !missingHeadersOf(sema->getPreprocessor()).empty();
}

void CompileErrors::addTo(report::UnitResult &result) const {
  for (const report::Location &place : losses.lostKernels())
    result.errors.emplace_back(
        llvm::formatv("{0}:{1}:{2}: error: this kernel cannot be analysed: its declaration does not compile",
                      place.file, place.line, place.column)
            .str(),
        /*isDiagnostic=*/true);
  const bool costsKernel = losses.recordLostLaunches(result.kernels) || !result.errors.empty();
  const bool costsLaunch = llvm::any_of(result.kernels, [](const report::KernelVerdict &kernel) {
    return kernel.coverage.has(model::Reason::LostLaunch);
  });
  std::vector<std::string> grave;
  std::vector<std::string> harmless;
  for (const Error &error : errors) {
    const std::string text = llvm::StringRef(error.text).rtrim().str();
    // Without a header, errors are to be expected, and say nothing of the code.
    if (costsKernel || stopped || (!error.contained && !isIncomplete))
      grave.push_back(text);
    else if (!isIncomplete || costsLaunch)
      harmless.push_back(text);
  }
  auto position = result.errors.begin();
  for (std::string &text : shortened(std::move(grave)))
    position = std::next(result.errors.emplace(position, std::move(text), /*isDiagnostic=*/true));
  llvm::append_range(result.remarks, shortened(std::move(harmless)));
  for (report::Error &error : result.errors)
    error.followsMissingHeader = isIncomplete && !stopped;
}

} // namespace warpcheck::frontend
