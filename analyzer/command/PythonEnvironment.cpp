#include "analyzer/command/PythonEnvironment.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace warpcheck::command {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// The installation that a virtualenv was made from, which has Python's headers.
std::string baseOf(const std::string &environment) {
  const std::string settings =
      llvm::expectedToOptional(support::readText(environment + "/pyvenv.cfg")).value_or("");
  for (const StringRef line : llvm::split(settings, '\n'))
    if (const auto [key, value] = line.split('='); key.trim() == "home")
      return llvm::sys::path::parent_path(value.trim()).str();
  return environment;
}

std::vector<std::string> foldersIn(const std::string &environment) {
  std::error_code error;
  for (fs::directory_iterator entry(environment + "/lib", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string torch = entry->path() + "/site-packages/torch/include";
    // A conda environment links python3.1 to python3.11.
    if (entry->type() == fs::file_type::directory_file && fs::exists(torch + "/ATen/ATen.h"))
      return {torch, torch + "/torch/csrc/api/include",
              baseOf(environment) + "/include/" + llvm::sys::path::filename(entry->path()).str()};
  }
  return {};
}

} // namespace

std::vector<std::string> extensionHeaderFolders(StringRef file) {
  using llvm::sys::Process;
  for (const std::string &environment :
       {Process::GetEnv("VIRTUAL_ENV").value_or(""), Process::GetEnv("CONDA_PREFIX").value_or(""),
        support::findUpwards(llvm::sys::path::parent_path(file), ".venv")})
    if (std::vector<std::string> folders =
            environment.empty() ? std::vector<std::string>() : foldersIn(environment);
        !folders.empty())
      return folders;
  return {};
}

} // namespace warpcheck::command
