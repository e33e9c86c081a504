#pragma once

#include "analyzer/report/Finding.h"
#include "tools/warpcheck/Arguments.h"

namespace warpcheck::cli {

enum class Exit : uint8_t { Clean = 0, Findings = 1, Trouble = 2 };

/// Analyses the inputs, writes the report, and applies fixes if asked to.
llvm::Expected<Exit> analyse(const Arguments &arguments);

/// Writes a compile database in which each CUDA command is Clang's device pass.
llvm::Expected<Exit> exportDatabase(const Arguments &arguments);

/// Prints to standard error, with "warpcheck: error: " in front unless the message is a compiler's.
void printError(const report::Error &error);

} // namespace warpcheck::cli
