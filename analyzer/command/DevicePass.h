#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/Support/Error.h>

namespace warpcheck::command {

/// The Clang command that reads the unit's device pass as nvcc would: the compiler first, the file last.
/// `caveat` gets what the user has to be told where that pass is only approximated.
llvm::Expected<std::vector<std::string>> devicePassCommand(const Unit &unit, std::string *caveat = nullptr);

/// A command with the part of the environment that bears on it, as a key.
std::string describeInvocation(std::vector<std::string> words);

} // namespace warpcheck::command
