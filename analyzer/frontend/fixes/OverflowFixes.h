#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/ArrayRef.h>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace warpcheck::frontend {

/// Gives each finding that has culprits the fix that widens them, or a note that says why there is none.
/// Where that fix changes a typedef, a second one follows that does without.
///
/// Findings whose fixes would meet get one and the same, so any choice among a unit's fixes can be applied.
void addOverflowFixes(const clang::ASTContext &context, const clang::Preprocessor &preprocessor,
                      llvm::MutableArrayRef<report::Finding> findings);

} // namespace warpcheck::frontend
