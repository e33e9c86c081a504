#pragma once

#include "analyzer/command/Architecture.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace warpcheck::command {

/// What an nvcc or Clang command line says about how its source is read.
struct Flags {
  std::vector<std::string> clang; ///< in Clang's spelling, with absolute folders
  std::vector<Architecture> architectures;
  std::string architectureSet; ///< "all", "all-major" or "native", if the command asks for one
  std::string language;        ///< the value of -x
  std::string cudaPath;
  std::string compiler; ///< the path of nvcc, if the command runs it
};

/// Splits a command at spaces, minding quotes and backslashes. Nothing is expanded.
std::vector<std::string> splitWords(llvm::StringRef text);

/// Keeps the flags that change what the parser sees and drops all others, so that nothing in a command can
/// load code or write a file. Response files are read from `files`. Unless the command runs another
/// compiler, nvcc's variables NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS count too.
llvm::Expected<Flags> translateFlags(llvm::ArrayRef<std::string> arguments, llvm::StringRef directory,
                                     llvm::vfs::FileSystem &files = *llvm::vfs::getRealFileSystem());

/// Whether this translated flag makes the compiler read a header before the file.
inline bool forcesHeaderIn(llvm::StringRef flag) {
  return flag.starts_with("--include=") || flag.starts_with("--imacros=");
}

} // namespace warpcheck::command
