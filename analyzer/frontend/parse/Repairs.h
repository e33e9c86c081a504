#pragma once

#include "analyzer/frontend/parse/Placeholder.h"

#include <optional>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
class Diagnostic;
class Sema;
} // namespace clang

namespace warpcheck::frontend {

/// Tokens to insert, or a mode to turn on, for a second parse of code from which Clang cannot recover. The
/// text of the file does not change, so neither does any location.
struct Repair {
  enum class Kind : uint8_t { CountBytes, TemplateKeyword, TypeOfList, RelocatableCode, Declaration };

  Kind kind = Kind::CountBytes;
  std::string file;
  unsigned offset = 0; ///< of the token to insert after
  std::string type;    ///< for TypeOfList

  Placeholder placeholder; ///< for Declaration

  bool operator==(const Repair &) const = default;
};

/// The repair that may remove this error.
std::optional<Repair> repairFor(const clang::Diagnostic &error, const clang::Sema *sema);

/// Call this before the main file is entered.
void applyRepairs(clang::CompilerInstance &compiler, std::vector<Repair> repairs);

} // namespace warpcheck::frontend
