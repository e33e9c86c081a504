#pragma once

#include "checkers/Check.h"

namespace warpcheck::project {

/// Stands for all that the checks are given about a kernel. Of line numbers only the order counts, so a
/// kernel keeps its hash when lines are added around it.
struct KernelKey {
  std::string hash;
  std::vector<std::pair<std::string, uint32_t>> lines; ///< each file and line that the input names, sorted
};

KernelKey keyOf(const checkers::KernelInput &input);

} // namespace warpcheck::project
