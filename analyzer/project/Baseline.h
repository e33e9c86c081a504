#pragma once

#include "analyzer/report/Finding.h"
#include "analyzer/support/Sources.h"

#include <llvm/Support/Error.h>

#include <map>

namespace warpcheck::project {

/// Findings that a project has accepted for now. Entries hold no line numbers, and paths are relative to the
/// baseline's own folder.
class Baseline {
public:
  static llvm::Expected<Baseline> read(llvm::StringRef path);

  /// Records the findings that no comment suppresses.
  static llvm::Error write(llvm::StringRef path, const report::UnitResult &result, support::Sources &sources);

  /// Each entry suppresses one finding, so a second copy of an old bug is new. Returns a note for each entry
  /// that is left over, at its file.
  std::vector<report::Note> apply(report::UnitResult &result, support::Sources &sources) const;

private:
  /// What each is about, by its canonical path and its fingerprint.
  std::multimap<std::pair<std::string, std::string>, std::string> entries;
};

} // namespace warpcheck::project
