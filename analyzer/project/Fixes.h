#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <llvm/ADT/ArrayRef.h>

namespace warpcheck::project {

struct FixOutcome {
  unsigned applied = 0;
  std::vector<std::string> leftAlone; ///< a message for each finding that was not fixed
  std::vector<std::string> errors;
  std::vector<report::Edit> edits;
};

/// What applyFixes() would do.
FixOutcome chooseFixes(llvm::ArrayRef<report::Finding> findings, bool unsafeToo, support::Sources &sources);

/// Applies the first permitted fix of each finding that is not suppressed, whole or not at all. `sources`
/// holds the text that was analysed. Each file is replaced in one step and keeps its line endings.
FixOutcome applyFixes(llvm::ArrayRef<report::Finding> findings, bool unsafeToo, support::Sources &sources);

/// The edit's text with the line endings of `file`, the text that it goes into.
std::string withLineEndingsOf(llvm::StringRef file, const report::Edit &edit);

} // namespace warpcheck::project
