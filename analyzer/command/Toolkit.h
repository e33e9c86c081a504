#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace warpcheck::command {

/// The folder of the CUDA headers; nothing else of a toolkit is needed. Takes `cudaPath` if it is given.
/// Otherwise tries the toolkit of `compiler` (the build's nvcc), CUDA_HOME, CUDA_PATH, nvcc on PATH, the
/// usual places, and the headers that the set-up script fetched.
llvm::Expected<std::string> findToolkit(llvm::StringRef cudaPath, llvm::StringRef compiler = {});

/// The CUDA_VERSION of the headers in this folder, such as 12080.
llvm::Expected<unsigned> toolkitVersion(const std::string &toolkit);

/// The folder of warpcheck's own data files, beside the running program or plugin.
std::string dataFolder();

/// The header there that comes before every unit, and supplies what nvcc has built in.
std::string preludePath();
bool isPrelude(llvm::StringRef path);

/// Where Clang's own headers are: in the installation if it carries them, or else where the build found them.
std::string clangResourceFolder();

/// The folders of headers that go with this one. Before CUDA 13, each of NVIDIA's wheels had its own.
std::vector<std::string> foldersBeside(const std::string &toolkit);

} // namespace warpcheck::command
