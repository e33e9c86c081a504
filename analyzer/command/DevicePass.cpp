#include "analyzer/command/DevicePass.h"

#include "BuildSettings.h"
#include "analyzer/command/Flags.h"
#include "analyzer/command/PythonEnvironment.h"
#include "analyzer/command/Toolkit.h"
#include "analyzer/support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warpcheck::command {
namespace {

using Words = std::vector<std::string>;

llvm::Expected<Architecture> chooseArchitecture(const Unit &unit, const Flags &flags) {
  std::optional<Architecture> chosen = Architecture();
  if (!unit.architecture.empty())
    chosen = Architecture::parse(unit.architecture);
  else if (!flags.architectures.empty())
    chosen = std::ranges::max(flags.architectures);
  if (chosen && chosen->known())
    return *chosen;
  return support::failure("unknown architecture '" +
                          (unit.architecture.empty() ? chosen->clangName() : unit.architecture) +
                          "'; give --arch one from sm_30 to sm_121, such as sm_80 or sm_90a");
}

/// The toolkit's headers come through our own, so that no more than the headers need be installed.
void addLanguage(Words &words, const Architecture &architecture) {
  llvm::append_values(words, "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=" + architecture.clangName(),
                      "-nocudainc", "-nocudalib", "--no-cuda-version-check", "-Wno-unknown-cuda-version",
                      std::string("-resource-dir=") + kClangResourceDirectory, "-std=c++17",
                      "-ferror-limit=0", "-fno-spell-checking");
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

void addArchitectureMacros(Words &words, const Architecture &architecture) {
  std::string number = std::to_string(architecture.number * 10);
  words.push_back("-D__CUDA_ARCH_LIST__=" + number);
  if (architecture.features != Architecture::Features::Common)
    words.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + number);
  if (architecture.features == Architecture::Features::Specific)
    words.push_back("-D__CUDA_ARCH_SPECIFIC__=" + number);
}

/// These come after the project's folders, so that its own copy of CCCL wins.
void addToolkitFolders(Words &words, const std::string &toolkit) {
  // Naming /usr/include again would break #include_next in the C++ library.
  if (toolkit != "/usr/include")
    words.push_back("-isystem" + toolkit);
  if (std::string cccl = toolkit + "/cccl"; llvm::sys::fs::is_directory(cccl))
    words.push_back("-isystem" + cccl);
}

} // namespace

llvm::Expected<Words> devicePassCommand(const Unit &unit) {
  std::string directory = support::canonicalPath(".", unit.directory);
  auto flags = translateFlags(unit.flags, directory);
  if (!flags)
    return flags.takeError();
  auto architecture = chooseArchitecture(unit, *flags);
  if (!architecture)
    return architecture.takeError();
  auto toolkit = findToolkit(unit.cudaPath.empty() ? flags->cudaPath : unit.cudaPath, flags->compiler);
  if (!toolkit)
    return toolkit.takeError();

  Words words{support::canonicalPath("../../../bin/clang++", kClangResourceDirectory)};
  // The link's target is plain "clang".
  words.emplace_back("--driver-mode=g++");
  addLanguage(words, *architecture);
  addLeniency(words);
  addArchitectureMacros(words, *architecture);
  if (unit.precompiledHeader.empty())
    llvm::append_values(words, "-include", preludePath());
  else
    llvm::append_values(words, "-Xclang", "-include-pch", "-Xclang", unit.precompiledHeader);
  llvm::append_range(words, flags->clang);
  addToolkitFolders(words, *toolkit);
  llvm::SmallString<256> file(unit.file);
  llvm::sys::path::make_absolute(directory, file);
  for (const std::string &folder : extensionHeaderFolders(file))
    words.push_back("-isystem" + folder);
  words.emplace_back(file.str());
  return words;
}

} // namespace warpcheck::command
