#pragma once

#include "analyzer/driver/Driver.h"
#include "analyzer/project/Baseline.h"
#include "analyzer/project/Settings.h"
#include "analyzer/support/Workers.h"

#include <functional>

namespace clang {
class ASTContext;
class Preprocessor;
namespace tidy {
class ClangTidyContext;
} // namespace tidy
} // namespace clang

namespace warpcheck::tidy {

/// Not a rule: it shows the kernels that were checked only in part, or not at all.
inline constexpr llvm::StringLiteral kPartialCheck = "warpcheck-partial";

/// An editor gets smaller budgets, and keeps the results of kernels in the user's cache.
enum class Host : uint8_t { Tidy, Editor };

/// The analysis of one file for clang-tidy or an editor. It runs in a worker process, so that no input can
/// take the host down, and starts as it is made.
class UnitAnalysis {
public:
  /// Of the unit that the host has just parsed on this thread, which may free it once this is made.
  UnitAnalysis(Host host, clang::ASTContext &context, clang::Preprocessor &preprocessor,
               const clang::tidy::ClangTidyContext &tidy);
  /// Of a Python file in an editor.
  UnitAnalysis(std::string file, std::string text);

  /// Without `patience`, waits for the end.
  bool hasEnded(std::optional<std::chrono::milliseconds> patience = {});
  /// Once it has ended. The result has been through the project's exclusions, comments and baseline; faults
  /// are in its errors.
  report::UnitResult result();

  std::string file; ///< canonical
  std::string text;

private:
  using Work = llvm::function_ref<report::UnitResult(const driver::Request &)>;

  llvm::Error start(Host host, llvm::Expected<project::Settings> given, Work work);

  std::string directory;
  project::Settings settings;
  project::Baseline baseline;
  std::unique_ptr<support::Worker> worker; ///< null if there is nothing to do
  std::vector<report::Error> faults;
};

/// An editor takes each unit over in place of the checks, so that its parser waits for no analysis.
using Takeover =
    std::function<void(clang::ASTContext &, clang::Preprocessor &, clang::tidy::ClangTidyContext &)>;
Takeover &takeover();

/// By its canonical path.
std::string mainFileOf(const clang::ASTContext &context);

/// The settings in the .warpcheck.yaml nearest to the file.
llvm::Expected<project::Settings> settingsFor(llvm::StringRef file);

/// The key of a setting in CheckOptions: "max-tensor-bytes" is "MaxTensorBytes", after a check's name and a
/// dot.
std::string optionName(const project::Setting &setting);

} // namespace warpcheck::tidy
