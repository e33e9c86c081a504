#pragma once

#include <cstdint>
#include <string>

namespace warpcheck::model {

/// Lines and byte columns count from 1.
struct Location {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;

  auto operator<=>(const Location &) const = default;
};

} // namespace warpcheck::model
