#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace clang {
class SourceLocation;
class SourceManager;
} // namespace clang

namespace warpcheck::frontend {

/// Where a token is, in a form that outlives the parse.
struct TokenPlace {
  std::string file;    ///< in which it is spelled
  unsigned offset = 0; ///< in that file
  /// The offset of the outermost macro's use, so that its other uses stay as they are.
  unsigned expansion = 0;

  static TokenPlace of(clang::SourceLocation location, const clang::SourceManager &sources);
  bool operator==(const TokenPlace &) const = default;
};

/// A token, and the text around its spelling. Where Clang reports an error there is often no syntax tree.
struct Spot {
  Spot(clang::SourceLocation location, const clang::SourceManager &sources);

  TokenPlace place;
  llvm::StringRef before; ///< without the white space at its end
  llvm::StringRef from;
};

} // namespace warpcheck::frontend
