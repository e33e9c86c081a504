#pragma once

#include <string>
#include <vector>

namespace warpcheck::triton {

/// The other Python files of the outermost package that holds `file`, or of its folder if none does. Sorted.
std::vector<std::string> filesAround(const std::string &file);

} // namespace warpcheck::triton
