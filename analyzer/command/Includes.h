#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <variant>

namespace warpcheck::command {

/// Follows #include lines through a project's own folders, without running the preprocessor.
class Includes {
public:
  /// Whether the unit may include `header`, a canonical path, directly or not. Conditions are ignored.
  bool reaches(const Unit &unit, llvm::StringRef header);

  /// The unit's file and all of the project's that it may include, by canonical path.
  llvm::StringSet<> closure(const Unit &unit);

  /// Lines of `#define` and `#include` that may be read before a unit with no change to its meaning, provided
  /// that the headers are guarded and leave those macros alone.
  struct Opening {
    std::string text;
    bool endsInLibrary = false; ///< its last header is not the project's own

    bool operator==(const Opening &) const = default;
  };
  /// Each takes in the one before it. They follow the unit's leading lines, also into its own headers.
  std::vector<Opening> openings(const Unit &unit);

  struct Directive {
    std::string name;
    bool quoted = false;

    /// Whether the path ends as the name does, so that some search path would lead there.
    bool mayName(llvm::StringRef path) const;
  };
  struct File {
    std::vector<Directive> directives;
    bool guarded = false;
    /// The includes, and the lines that define macros, that only comments and a guard come before.
    std::vector<std::variant<Directive, std::string>> leading;
  };
  const File &scan(llvm::StringRef path);

private:
  llvm::StringMap<File> files;
};

} // namespace warpcheck::command
