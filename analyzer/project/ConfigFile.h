#pragma once

#include "analyzer/project/Settings.h"

namespace warpcheck::project {

/// The nearest .warpcheck.yaml in this folder or above it; empty if there is none.
std::string findConfigFile(llvm::StringRef directory);

/// Applies the file to `settings`. An error gives the file and the line.
llvm::Error readConfigFile(llvm::StringRef path, Settings &settings);

} // namespace warpcheck::project
