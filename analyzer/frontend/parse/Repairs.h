#pragma once

#include "analyzer/frontend/parse/Placeholder.h"

#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class Diagnostic;
class Sema;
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

/// Tokens to insert, a header to add or a mode to turn on, for a second parse of code from which Clang cannot
/// recover. The text of the file does not change, so neither does any location.
struct Repair {
  enum class Kind : uint8_t {
    InsertBefore,
    InsertAfter,
    Replace,
    Header,
    SpacedLaunches,
    RelocatableCode,
    Declaration
  };

  Kind kind = Kind::InsertBefore;
  std::string text; ///< words and punctuation to put in, or the name of a header of warpcheck's
  TokenPlace place;
  Placeholder placeholder; ///< for Declaration

  /// Whether it needs none of the unit's headers read again.
  bool staysIn(const std::string &mainFile) const;
  bool operator==(const Repair &) const = default;
};

/// The repair that may remove this error.
std::optional<Repair> repairFor(const clang::Diagnostic &error, const clang::Sema *sema);

/// Call this before the main file is entered.
void applyRepairs(clang::CompilerInstance &compiler, std::vector<Repair> repairs);

} // namespace warpcheck::frontend
