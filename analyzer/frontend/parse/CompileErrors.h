#pragma once

#include "analyzer/frontend/parse/Losses.h"
#include "analyzer/frontend/parse/Repairs.h"
#include "analyzer/report/Finding.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>

namespace clang {
class FunctionDecl;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// Collects Clang's errors, and tells those that spoil the analysis from those that are only worth a remark.
class CompileErrors : public clang::DiagnosticConsumer {
public:
  void BeginSourceFile(const clang::LangOptions &language, const clang::Preprocessor *preprocessor) override;
  void EndSourceFile() override;
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic &diagnostic) override;

  /// Call this once the unit is parsed and while its AST lives.
  void readLosses(const clang::ASTContext &context);

  /// Adds each error to the result's errors or to its remarks. An error is a remark if it lies in the body of
  /// a function, leaves the syntax whole, and costs no kernel. Where a header is missing, errors are passed
  /// over unless they cost a kernel or a launch.
  void addTo(report::UnitResult &result) const;

  bool empty() const { return errors.empty(); }

  const clang::Sema *sema = nullptr;
  bool stopped = false; ///< Clang gave up, as on too deep an instantiation
  std::vector<Repair> repairs;
  Losses losses;

private:
  struct Error {
    std::string text; ///< with its notes, as Clang prints it
    bool contained = false;
    bool leavesSyntaxWhole = false;
    const clang::FunctionDecl *function = nullptr;
  };
  Error classify(const clang::Diagnostic &diagnostic) const;

  std::vector<Error> errors;
  bool isIncomplete = false; ///< a header is absent, or has only a stand-in
  bool inError = false;
  std::string printed;
  llvm::raw_string_ostream stream{printed};
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer{stream, options};
};

} // namespace warpcheck::frontend
