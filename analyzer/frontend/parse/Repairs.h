#pragma once

#include "analyzer/frontend/parse/Placeholder.h"
#include "analyzer/frontend/parse/Spot.h"

#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class Diagnostic;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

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
    Macros,
    FromSource, ///< with no precompiled header
    Declaration
  };

  Kind kind = Kind::InsertBefore;
  std::string text; ///< words and punctuation to put in, the name of a header of warpcheck's, or of macros
  TokenPlace place;
  Placeholder placeholder; ///< for Declaration

  /// Whether even the toolkit's headers have to be read again for it.
  bool comesFirst() const {
    return kind == Kind::RelocatableCode || kind == Kind::Macros || kind == Kind::FromSource;
  }
  /// The file that has to be read again for it; empty if there is none.
  const std::string &file() const { return kind == Kind::Declaration ? placeholder.standIn : place.file; }
  bool operator==(const Repair &) const = default;
};

/// The repair that may remove this error.
std::optional<Repair> repairFor(const clang::Diagnostic &error, const clang::Sema *sema);

/// Call this before the main file is entered.
void applyRepairs(clang::CompilerInstance &compiler, std::vector<Repair> repairs);

} // namespace warpcheck::frontend
