#include "analyzer/command/Toolkit.h"

#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace warpcheck::command {
namespace {

using llvm::sys::path::parent_path;

std::optional<Toolkit> toolkitAt(llvm::StringRef root) {
  if (root.empty())
    return std::nullopt;
  for (const char *folder : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
    std::string include = support::canonicalPath(folder, support::canonicalPath(root));
    auto header = llvm::MemoryBuffer::getFile(include + "/cuda.h");
    if (!header || !llvm::sys::fs::exists(include + "/cuda_runtime.h"))
      continue;
    llvm::StringRef digits = (*header)->getBuffer().split("#define CUDA_VERSION").second.ltrim();
    if (unsigned version = 0; !digits.consumeInteger(10, version))
      return Toolkit{include, version / 1000, version % 1000 / 10};
  }
  return std::nullopt;
}

std::string rootOf(llvm::StringRef program) {
  if (!llvm::sys::path::is_absolute(program))
    return {};
  return parent_path(parent_path(support::canonicalPath(program))).str();
}

std::string variable(llvm::StringRef name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

} // namespace

llvm::Expected<Toolkit> findToolkit(llvm::StringRef cudaPath, llvm::StringRef compiler) {
  if (!cudaPath.empty()) {
    if (auto toolkit = toolkitAt(cudaPath))
      return *toolkit;
    return support::failure("no CUDA toolkit at " + cudaPath +
                            ": it has no include/cuda_runtime.h and cuda.h");
  }
  auto nvcc = llvm::sys::findProgramByName("nvcc");
  for (const std::string &root :
       {rootOf(compiler), variable("CUDA_HOME"), variable("CUDA_PATH"), rootOf(nvcc ? *nvcc : ""),
        std::string("/usr/local/cuda"), std::string("/opt/cuda"), variable("CONDA_PREFIX"),
        dataFolder() + "/cuda", std::string("/usr")})
    if (auto toolkit = toolkitAt(root))
      return *toolkit;
  return support::failure(
      "no CUDA headers found. Install the CUDA toolkit, or conda-forge's cuda-cudart-dev_linux-64, "
      "cuda-crt-dev_linux-64, cuda-cccl_linux-64 and libcurand-dev, and name it with --cuda-path or "
      "CUDA_HOME");
}

std::string dataFolder() {
  return rootOf(llvm::sys::fs::getMainExecutable(nullptr, nullptr)) + "/share/warpcheck";
}

} // namespace warpcheck::command
