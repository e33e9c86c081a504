#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <llvm/Support/Error.h>

#include <set>

namespace warpcheck::project {

/// Findings that a project has accepted for now. Entries hold no line numbers, and paths are relative to the
/// baseline's own folder.
class Baseline {
public:
  static llvm::Expected<Baseline> read(llvm::StringRef path);

  /// Records the findings that no comment suppresses.
  static llvm::Error write(llvm::StringRef path, const report::UnitResult &result, support::Sources &sources);

  /// Each entry suppresses one finding, so a second copy of an old bug is new.
  void apply(report::UnitResult &result, support::Sources &sources) const;

private:
  std::multiset<std::pair<std::string, std::string>> entries; ///< canonical path and fingerprint
};

} // namespace warpcheck::project
