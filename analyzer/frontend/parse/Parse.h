#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/report/Finding.h"
#include "checkers/Options.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

using UnitVisitor = llvm::function_ref<report::UnitResult(clang::ASTContext &, clang::Preprocessor &)>;

/// Parses the unit's device pass and hands the AST to `visit`. The result is the visitor's, with canonical
/// paths and with the compiler's errors added.
report::UnitResult parseUnit(const command::Unit &unit, UnitVisitor visit);

/// Parses and analyses one CUDA file, as in `analyzeFile({.file = "k.cu", .flags = {"-DFIXED"}}, {})`.
report::UnitResult analyzeFile(const command::Unit &unit, const Options &options);

} // namespace warpcheck::frontend
