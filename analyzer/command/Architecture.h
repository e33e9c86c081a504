#pragma once

#include <llvm/ADT/StringRef.h>

#include <compare>
#include <optional>
#include <string>
#include <vector>

namespace warpcheck::command {

struct Architecture {
  /// In order of how much of the hardware each lets code use.
  enum class Features : uint8_t { Common, Family, Specific };

  unsigned number = 80;
  Features features = Features::Common;

  /// Reads "sm_90a", "compute_100f", "lto_80" and "86".
  static std::optional<Architecture> parse(llvm::StringRef text);

  /// What nvcc builds for `-arch=all`, or for `all-major`, in the toolkit with this CUDA_VERSION.
  static std::vector<Architecture> all(unsigned toolkitVersion, bool majorOnly);

  /// Whether it exists, or may have come out since this table was written.
  bool known() const;

  /// Itself, or for one that is newer than the table, the nearest below it.
  Architecture nearestListed() const;

  /// nvcc's name for it.
  std::string name() const;

  /// What Clang parses for. It has no family targets, so those take the name of the specific one.
  std::string clangName() const;

  auto operator<=>(const Architecture &) const = default;
};

} // namespace warpcheck::command
