#include "analyzer/command/DevicePass.h"

#include "BuildSettings.h"
#include "analyzer/command/Flags.h"
#include "analyzer/command/PythonEnvironment.h"
#include "analyzer/command/Target.h"
#include "analyzer/command/Toolkit.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace warpcheck::command {
namespace {

using Words = std::vector<std::string>;

/// The toolkit's headers come through our own, so that no more than the headers need be installed.
void addLanguage(Words &words, const Architecture &architecture) {
  llvm::append_values(words, "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=" + architecture.clangName(),
                      "-nocudainc", "-nocudalib", "--no-cuda-version-check", "-Wno-unknown-cuda-version",
                      "-resource-dir=" + clangResourceFolder(), "-std=gnu++17", "-ferror-limit=0",
                      "-fno-spell-checking");
  // Clang's own limit is more than its stack can hold.
  words.emplace_back("-fbracket-depth=1024");
  // Without the first, <<<>>> calls a function that CUDA no longer has; the second admits recent builtins.
  llvm::append_values(words, "-Xclang", "-target-sdk-version=12.9", "--cuda-feature=+ptx90");
}

/// Errors by default in Clang, for code that nvcc and GCC take.
void addLeniency(Words &words) {
  llvm::append_values(words, "-Xclang", "-fcuda-allow-variadic-functions");
  for (const char *warning : {"c++11-narrowing", "missing-template-arg-list-after-template-kw", "register",
                              "reserved-user-defined-literal", "dynamic-exception-spec", "non-pod-varargs",
                              "invalid-constexpr", "address-of-temporary", "elaborated-enum-base",
                              "invalid-specialization", "invalid-token-paste", "return-mismatch"})
    words.push_back(std::string("-Wno-") + warning);
}

/// What nvcc defines under any flags. The prelude takes the version from the toolkit.
void addNvccMacros(Words &words) {
  llvm::append_values(words, "-D__CUDA_API_VER_MAJOR__=__CUDACC_VER_MAJOR__",
                      "-D__CUDA_API_VER_MINOR__=__CUDACC_VER_MINOR__", "-D__NVCC_DIAG_PRAGMA_SUPPORT__=1",
                      "-DCUDA_DOUBLE_MATH_FUNCTIONS");
}

/// These come after the project's folders, so that its own copy of CCCL wins.
void addToolkitFolders(Words &words, const std::string &toolkit) {
  // Naming /usr/include again would break #include_next in the C++ library.
  if (toolkit != "/usr/include")
    words.push_back("-isystem" + toolkit);
  for (const std::string &folder : foldersBeside(toolkit))
    words.push_back("-isystem" + folder);
}

} // namespace

llvm::Expected<Words> devicePassCommand(const Unit &unit, std::string *caveat) {
  std::string directory = support::canonicalPath(".", unit.directory);
  auto flags = translateFlags(unit.flags, directory);
  if (!flags)
    return flags.takeError();
  auto toolkit = findToolkit(unit.cudaPath.empty() ? flags->cudaPath : unit.cudaPath, flags->compiler);
  if (!toolkit)
    return toolkit.takeError();
  auto target = Target::choose(unit.architecture, *flags, *toolkit);
  if (!target)
    return target.takeError();
  if (caveat)
    *caveat = target->caveat;

  Words words{support::canonicalPath("../../../bin/clang++", kClangResourceDirectory)};
  // The link's target is plain "clang".
  words.emplace_back("--driver-mode=g++");
  addLanguage(words, target->architecture);
  addLeniency(words);
  addNvccMacros(words);
  llvm::append_range(words, target->macros());
  if (unit.precompiled.empty())
    llvm::append_values(words, "-include", preludePath());
  else
    llvm::append_values(words, "-Xclang", "-include-pch", "-Xclang", unit.precompiled.back().path);
  llvm::append_range(words, flags->clang);
  addToolkitFolders(words, *toolkit);
  llvm::SmallString<256> file(unit.file);
  llvm::sys::path::make_absolute(directory, file);
  for (const std::string &folder : extensionHeaderFolders(file))
    words.push_back("-isystem" + folder);
  words.emplace_back(file.str());
  return words;
}

std::string describeInvocation(Words words) {
  for (const char *variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    words.push_back(llvm::sys::Process::GetEnv(variable).value_or(""));
  return llvm::join(words, llvm::StringRef("\0", 1));
}

} // namespace warpcheck::command
