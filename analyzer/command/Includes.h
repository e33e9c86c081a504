#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/ADT/StringMap.h>

namespace warpcheck::command {

/// Follows #include lines through a project's own folders, without running the preprocessor.
class Includes {
public:
  /// Whether the unit may include `header`, a canonical path, directly or not. Conditions are ignored.
  bool reaches(const Unit &unit, llvm::StringRef header);

  /// The header that the unit includes before anything else, the one that this header begins with, and so on.
  /// Those without a guard are left out. Reading one of the others first changes nothing for the unit.
  std::vector<std::string> leadingChain(const Unit &unit);

private:
  struct Directive {
    std::string name;
    bool quoted = false;
  };
  struct File {
    std::vector<Directive> directives;
    bool guarded = false;
    bool firstLeads = false; ///< only comments and a guard come before the first
  };
  const File &scan(llvm::StringRef path);

  llvm::StringMap<File> files;
};

} // namespace warpcheck::command
