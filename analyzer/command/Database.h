#pragma once

#include "analyzer/command/Unit.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

namespace warpcheck::command {

/// The entries of a compile_commands.json, given by its path or its folder, or else the commands of the
/// folder's build.ninja. Each unit's flags are the whole command, split into words with no shell.
llvm::Expected<std::vector<Unit>> readDatabase(llvm::StringRef path);

/// A compile_commands.json of units whose flags are whole commands.
std::string formatDatabase(const std::vector<Unit> &units);

/// Whether the command compiles its file as CUDA.
bool isCuda(const Unit &unit);

/// A Python file stands for its Triton kernels, and under `-x cu` for the CUDA in its strings.
inline bool isTriton(const Unit &unit) { return isPython(unit.file) && !isCuda(unit); }

} // namespace warpcheck::command
