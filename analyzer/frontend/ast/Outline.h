#pragma once

#include "analyzer/report/Surroundings.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// The declarations and the macros outside system headers.
std::vector<report::Declaration> declarationsIn(const clang::ASTContext &context,
                                                const clang::Preprocessor &preprocessor);

/// Fills `macroUses` for the result's findings.
void noteMacroUses(clang::Preprocessor &preprocessor, report::UnitResult &result);

} // namespace warpcheck::frontend
