#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace warpcheck::command {

/// The CUDA headers. Nothing else of a toolkit is needed.
struct Toolkit {
  std::string includeFolder;
  unsigned major = 0;
  unsigned minor = 0;
};

/// Takes `cudaPath` if it is given. Otherwise tries the toolkit of `compiler` (the build's nvcc), CUDA_HOME,
/// CUDA_PATH, nvcc on PATH, the usual places, and the headers that the set-up script fetched.
llvm::Expected<Toolkit> findToolkit(llvm::StringRef cudaPath, llvm::StringRef compiler = {});

/// The folder of warpcheck's own data files, beside the running program or plugin.
std::string dataFolder();

} // namespace warpcheck::command
