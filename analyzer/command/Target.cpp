#include "analyzer/command/Target.h"

#include "analyzer/command/Toolkit.h"
#include "analyzer/support/Files.h"

#include <llvm/ADT/StringExtras.h>

namespace warpcheck::command {
namespace {

std::string macroValueOf(const Architecture &architecture) {
  return std::to_string(architecture.number * 10);
}

std::string featureMacroOf(const Architecture &architecture) {
  return "__CUDA_ARCH_FEAT_SM" + std::to_string(architecture.number) + "_ALL";
}

} // namespace

llvm::Expected<Target> Target::choose(llvm::StringRef requested, const Flags &flags,
                                      const std::string &toolkit) {
  Target target{.built = flags.architectures};
  if (flags.architectureSet.starts_with("all")) {
    auto version = toolkitVersion(toolkit);
    if (!version)
      return version.takeError();
    llvm::append_range(target.built, Architecture::all(*version, flags.architectureSet == "all-major"));
  }
  llvm::sort(target.built);
  std::optional<Architecture> chosen = target.built.empty() ? Architecture() : target.built.back();
  if (!requested.empty())
    chosen = Architecture::parse(requested);
  if (!chosen || !chosen->known())
    return support::failure("unknown architecture '" + (chosen ? chosen->name() : requested.str()) +
                            "'; give --arch one from sm_30 to sm_121, such as sm_80 or sm_90a");
  target.architecture = *chosen;
  if (std::ranges::count(target.built, chosen->number, &Architecture::number) == 0)
    target.built = {*chosen};
  if (chosen->nearestListed() != *chosen)
    target.caveat = chosen->name() +
                    " is newer than warpcheck; it is read with its own macros, and with the "
                    "instructions and limits of " +
                    chosen->nearestListed().name();
  else if (flags.architectureSet == "native" && requested.empty())
    target.caveat = "the architecture 'native' is the GPU of the machine that builds, so " + chosen->name() +
                    " was analysed in its place; name yours with --arch";
  return target;
}

std::vector<std::string> Target::macros() const {
  std::vector<std::string> words;
  const std::string value = macroValueOf(architecture);
  const Architecture listed = architecture.nearestListed();
  if (listed != architecture)
    llvm::append_values(words, "-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + value);
  auto list = llvm::to_vector(llvm::map_range(built, macroValueOf));
  list.erase(llvm::unique(list), list.end());
  llvm::append_values(words, "-U__CUDA_ARCH_LIST__", "-D__CUDA_ARCH_LIST__=" + llvm::join(list, ","));
  if (architecture.features != Architecture::Features::Common)
    llvm::append_values(words, "-U" + featureMacroOf(listed), "-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + value);
  if (architecture.features == Architecture::Features::Specific)
    llvm::append_values(words, "-D" + featureMacroOf(architecture), "-D__CUDA_ARCH_SPECIFIC__=" + value);
  return words;
}

} // namespace warpcheck::command
