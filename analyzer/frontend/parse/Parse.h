#pragma once

#include "analyzer/command/Unit.h"
#include "analyzer/frontend/parse/Dialect.h"
#include "analyzer/report/Finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <map>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

using UnitVisitor = llvm::function_ref<report::UnitResult(clang::ASTContext &, clang::Preprocessor &)>;

/// What is read in place of the files at these canonical paths.
using Texts = std::map<std::string, std::string>;

/// Parses the unit's device pass and hands the AST to `visit`. The result is the visitor's, with canonical
/// paths and with the compiler's errors added.
report::UnitResult parseUnit(const command::Unit &unit, UnitVisitor visit, const Texts &edited = {});

/// A unit that another tool has just parsed on this thread, with enableNvccDialect(). Its results have
/// canonical paths.
class ParsedUnit {
public:
  ParsedUnit(clang::ASTContext &context, clang::Preprocessor &preprocessor);

  /// Hands over its AST, or that of a second parse if the code needs repairs.
  report::UnitResult visit(UnitVisitor visitor) const;
  /// Parses it again as the tool did, with other texts.
  report::UnitResult visitEdited(UnitVisitor visitor, const Texts &edited) const;

  std::string path() const;
  llvm::StringRef text() const;

private:
  std::string directory() const;

  clang::ASTContext &context;
  clang::Preprocessor &preprocessor;
  PendingRepairs pending;
};

struct Precompiled {
  std::vector<std::string> inputs; ///< see UnitResult
  bool isUsable = false;
};

/// Precompiles the unit's contents, an Includes::Opening, for units with the same flags. It may itself start
/// from a precompiled header. It is of no use if it has errors, or if reading it again would change anything.
Precompiled precompile(const command::Unit &opening, const std::string &output);

} // namespace warpcheck::frontend
