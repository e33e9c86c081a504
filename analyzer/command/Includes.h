#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace warpcheck::command {

/// Follows #include lines through a project's own folders, without running the preprocessor.
class Includes {
public:
  /// Whether the unit may include `header`, a canonical path, directly or not. Conditions are ignored.
  bool reaches(const Unit &unit, llvm::StringRef header);

  /// The unit's file and all of the project's that it may include, by canonical path.
  llvm::StringSet<> closure(const Unit &unit);

  /// The header that the unit includes before anything else, the one that this header begins with, and so on.
  /// Those without a guard are left out. Reading one of the others first changes nothing for the unit.
  std::vector<std::string> leadingChain(const Unit &unit);

  struct Directive {
    std::string name;
    bool quoted = false;

    /// Whether the path ends as the name does, so that some search path would lead there.
    bool mayName(llvm::StringRef path) const;
  };
  struct File {
    std::vector<Directive> directives;
    bool guarded = false;
    bool firstLeads = false; ///< only comments and a guard come before the first
  };
  const File &scan(llvm::StringRef path);

private:
  llvm::StringMap<File> files;
};

} // namespace warpcheck::command
