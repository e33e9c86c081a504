#pragma once

#include <llvm/ADT/StringRef.h>

#include <compare>
#include <optional>
#include <string>

namespace warpcheck::command {

struct Architecture {
  /// In order of how much of the hardware each lets code use.
  enum class Features : uint8_t { Common, Family, Specific };

  unsigned number = 80;
  Features features = Features::Common;

  /// Reads "sm_90a", "compute_100f", "lto_80" and "86".
  static std::optional<Architecture> parse(llvm::StringRef text);

  /// Whether Clang can parse for it.
  bool known() const;

  /// Clang's name for it. Clang has no family targets, so those take the name of the specific one.
  std::string clangName() const;

  auto operator<=>(const Architecture &) const = default;
};

} // namespace warpcheck::command
