#pragma once

#include "analyzer/report/Finding.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace warpcheck::driver {

/// Puts together, from its checkpoints, what a worker had done when it was ended.
class Salvage {
public:
  void add(llvm::StringRef checkpoint);
  /// Its paths are not canonical yet.
  report::UnitResult resultWith(report::Error error) const;

private:
  std::map<std::pair<report::Location, std::string>, report::UnitResult> latest; ///< by kernel
};

} // namespace warpcheck::driver
