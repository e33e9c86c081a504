#pragma once

#include "analyzer/report/Finding.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/SourceManager.h>

namespace warpcheck::frontend {

/// As debug information spells it: code from a macro is at the macro's use.
inline report::Location placeOf(const clang::SourceManager &sources, clang::SourceLocation location) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getExpansionLoc(location));
  if (presumed.isInvalid())
    return {};
  return {presumed.getFilename(), presumed.getLine(), presumed.getColumn()};
}

/// Where the unit read the file at `path`; invalid if it did not.
clang::FileID fileAt(const clang::SourceManager &sources, llvm::StringRef path);

/// The definition as it was written: for an instantiation, its template's.
inline const clang::FunctionDecl &writtenAs(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const clang::FunctionDecl &written = pattern ? *pattern : function;
  return written.getDefinition() ? *written.getDefinition() : written;
}

} // namespace warpcheck::frontend
