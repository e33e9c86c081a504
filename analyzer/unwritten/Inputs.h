#pragma once

#include "analyzer/model/Operands.h"
#include "analyzer/unwritten/Value.h"

#include <map>

namespace warpcheck::unwritten {

/// One block of one launch, in numbers.
struct Inputs {
  struct Argument {
    Value value;
    int64_t size = 0; ///< in bytes
  };

  model::Shape block{};
  std::array<int64_t, 3> grid{};
  std::array<int64_t, 3> blockIndex{};
  std::optional<int64_t> dynamicBytes;
  std::map<model::Slot, Argument> arguments; ///< the integers, and null pointers
  std::vector<std::pair<std::string, int64_t>> openSizes;
  int64_t loaded = 0; ///< what every load from global memory gives
};

} // namespace warpcheck::unwritten
