#pragma once

#include <cstdint>

namespace warpcheck::model {

/// Whether a product with this constant is a step of a hash. A large odd number mixes bits, and is no stride.
constexpr bool isHashFactor(int64_t constant) {
  constexpr int64_t kLargestSmallFactor = 1 << 16;
  return constant % 2 != 0 && (constant > kLargestSmallFactor || constant < -kLargestSmallFactor);
}

} // namespace warpcheck::model
