#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/report/Finding.h"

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

/// For a unit that another tool has just parsed on this thread, with enableNvccDialect(). Hands its AST to
/// `visit`, or that of a second parse if the code needs repairs.
report::UnitResult visitParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor,
                                   UnitVisitor visit);

/// Precompiles the unit's file, a header, for units with the same flags whose first include it is. It may
/// itself start from a precompiled header. Returns the files that were read, or nothing if the header has
/// errors or lacks a guard against a second inclusion.
std::optional<std::vector<std::string>> precompileHeader(const command::Unit &header,
                                                         const std::string &output);

} // namespace warpcheck::frontend
