#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace warpcheck::command {

/// The folders of PyTorch's and Python's headers in the active virtualenv or conda environment, or else in
/// the nearest `.venv` above `file`. None if PyTorch is in none of them. No Python is run.
std::vector<std::string> extensionHeaderFolders(llvm::StringRef file);

} // namespace warpcheck::command
