#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace warpcheck::oracle {

inline uint32_t setting(const char *variable, uint32_t otherwise) {
  const char *text = std::getenv(variable);
  return text ? std::stoul(text) : otherwise;
}

} // namespace warpcheck::oracle
