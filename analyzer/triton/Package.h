#pragma once

#include <set>
#include <string>
#include <vector>

namespace warpcheck::triton {

/// The other Python files of the outermost package that holds `file`, or of its folder if none does. Sorted.
/// Adds the folders that it lists to `folders`, each with a slash at its end.
std::vector<std::string> filesAround(const std::string &file, std::set<std::string> &folders);

} // namespace warpcheck::triton
