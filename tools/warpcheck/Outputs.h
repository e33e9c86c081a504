#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace warpcheck::cli {

enum class OutputKind : uint8_t { Report, Baseline, Database };

/// Fails unless `path` is free, empty, a pipe or device, or a file of this kind. With the name forgotten, as
/// in `-o *.cu`, the shell puts a source file in its place.
llvm::Error checkReplaceable(const std::string &path, OutputKind kind);

/// Fails if the file or its folder cannot be written.
llvm::Error checkWritable(const std::string &path);

} // namespace warpcheck::cli
