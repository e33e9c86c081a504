#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>

namespace warpcheck::callers {

/// Which of a file's definitions use which names. It is read from the syntax alone, so whatever cannot be
/// placed counts as a use by code that runs. All names point into the file's text.
struct Mentions {
  /// Stands for code that may run though nothing names it: `main`, a registration, a method, a test.
  static constexpr llvm::StringLiteral kAnyone = "";

  llvm::SmallVector<llvm::StringRef, 0> definitions; ///< that run only if something names them
  llvm::StringMap<llvm::SmallVector<llvm::StringRef, 1>> users;
  /// Names that a macro pastes together.
  struct Pattern {
    llvm::StringRef start;
    llvm::StringRef end;
    bool hasOneArgument = false; ///< between those, and nothing else
  };
  llvm::SmallVector<Pattern, 0> patterns;

  void add(llvm::StringRef name, llvm::StringRef user) {
    if (auto &known = users[name]; known.empty() || known.back() != user)
      known.push_back(user);
  }
};

/// `text` must end ahead of a null character, as a string does.
Mentions mentionsInCpp(llvm::StringRef text);
Mentions mentionsInPython(llvm::StringRef path, llvm::StringRef text);

} // namespace warpcheck::callers
