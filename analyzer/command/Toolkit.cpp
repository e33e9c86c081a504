#include "analyzer/command/Toolkit.h"

#include "BuildSettings.h"
#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <dlfcn.h>
#include <link.h>

namespace warpcheck::command {
namespace {

using llvm::sys::path::parent_path;

constexpr llvm::StringLiteral kPrelude = "/include/warpcheck_nvcc.h";

std::optional<std::string> toolkitAt(llvm::StringRef root) {
  if (root.empty())
    return std::nullopt;
  for (const char *folder : {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
    std::string include = support::canonicalPath(folder, support::canonicalPath(root));
    if (llvm::sys::fs::exists(include + "/cuda.h") && llvm::sys::fs::exists(include + "/cuda_runtime.h"))
      return include;
  }
  return std::nullopt;
}

std::string rootOf(llvm::StringRef program) {
  if (!llvm::sys::path::is_absolute(program))
    return {};
  return parent_path(parent_path(support::canonicalPath(program))).str();
}

std::string variable(llvm::StringRef name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

/// Where Python's packages may be: beside warpcheck's own wheel, and in the active environment.
std::vector<std::string> packageFolders() {
  std::vector<std::string> folders{support::canonicalPath("../../..", dataFolder())};
  for (const std::string &environment : {variable("VIRTUAL_ENV"), variable("CONDA_PREFIX")}) {
    std::error_code error;
    for (llvm::sys::fs::directory_iterator entry(environment + "/lib", error), end;
         !environment.empty() && !error && entry != end; entry.increment(error))
      if (llvm::sys::path::filename(entry->path()).starts_with("python"))
        folders.push_back(entry->path() + "/site-packages");
  }
  return folders;
}

} // namespace

llvm::Expected<std::string> findToolkit(llvm::StringRef cudaPath, llvm::StringRef compiler) {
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
  for (const std::string &packages : packageFolders())
    for (const char *wheel : {"/nvidia/cu13", "/nvidia/cuda_runtime"})
      if (auto toolkit = toolkitAt(packages + wheel))
        return *toolkit;
  return support::failure(
      "no CUDA headers found. Install NVIDIA's wheels nvidia-cuda-runtime, nvidia-cuda-crt, nvidia-cuda-cccl "
      "and "
      "nvidia-curand; or install the CUDA toolkit, or conda-forge's cuda-cudart-dev_linux-64, "
      "cuda-crt-dev_linux-64, cuda-cccl_linux-64 and libcurand-dev, and name it with --cuda-path or "
      "CUDA_HOME");
}

llvm::Expected<unsigned> toolkitVersion(const std::string &toolkit) {
  auto text = support::readText(toolkit + "/cuda.h");
  if (!text)
    return text.takeError();
  unsigned version = 0;
  if (llvm::StringRef(*text).split("#define CUDA_VERSION").second.ltrim().consumeInteger(10, version))
    return support::failure(toolkit + "/cuda.h does not define CUDA_VERSION");
  return version;
}

std::string dataFolder() {
  Dl_info symbol{};
  link_map *module = nullptr;
  dladdr1(kPrelude.data(), &symbol, reinterpret_cast<void **>(&module), RTLD_DL_LINKMAP);
  // The program itself has no name in the link map.
  bool isPlugin = module && *module->l_name != '\0';
  std::string path = isPlugin ? module->l_name : llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  return rootOf(support::canonicalPath(path)) + "/share/warpcheck";
}

std::string clangResourceFolder() {
  const std::string carried = dataFolder() + "/clang";
  return llvm::sys::fs::is_directory(carried) ? carried : kClangResourceDirectory;
}

std::vector<std::string> foldersBeside(const std::string &toolkit) {
  std::vector<std::string> folders;
  for (const char *folder :
       {"/cccl", "/../../cuda_nvcc/include", "/../../cuda_cccl/include", "/../../curand/include"})
    if (llvm::sys::fs::is_directory(toolkit + folder))
      folders.push_back(toolkit + folder);
  return folders;
}

std::string preludePath() { return dataFolder() + kPrelude.str(); }
bool isPrelude(llvm::StringRef path) { return path.ends_with(kPrelude); }

} // namespace warpcheck::command
