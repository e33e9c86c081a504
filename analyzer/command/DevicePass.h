#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/Support/Error.h>

namespace warpcheck::command {

/// The Clang command that reads the unit's device pass as nvcc would: the compiler first, the file last.
llvm::Expected<std::vector<std::string>> devicePassCommand(const Unit &unit);

} // namespace warpcheck::command
