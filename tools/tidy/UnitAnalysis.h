#pragma once

#include "analyzer/project/Settings.h"
#include "analyzer/report/Finding.h"

namespace clang {
class ASTContext;
class Preprocessor;
namespace tidy {
class ClangTidyContext;
} // namespace tidy
} // namespace clang

namespace warpcheck::tidy {

/// An editor gets smaller budgets, and shows diagnostics only in the open file.
void setInEditor();
bool inEditor();

/// Analyses the unit that clang-tidy or clangd has parsed, in a worker process so that no input can take the
/// host down. The result has been through the project's exclusions and baseline; faults are in its errors.
report::UnitResult analyzeForHost(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                  const clang::tidy::ClangTidyContext &tidy);

/// The settings in the .warpcheck.yaml nearest to the file.
llvm::Expected<project::Settings> settingsFor(llvm::StringRef file);

/// The key of a setting in CheckOptions: "max-tensor-bytes" is "MaxTensorBytes", after a check's name and a
/// dot.
std::string optionName(const project::Setting &setting);

} // namespace warpcheck::tidy
