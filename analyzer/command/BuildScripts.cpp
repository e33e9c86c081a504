#include "analyzer/command/BuildScripts.h"

#include "analyzer/support/Files.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace warpcheck::command {

bool asksForCxx20(llvm::StringRef root) {
  static constexpr std::array kScripts{"CMakeLists.txt", "setup.py", "Makefile", "meson.build"};
  static const llvm::Regex standard(
      R"((std[= ]'?(c|gnu)\+\+|(CXX|CUDA)_STANDARD[= ]+"?|(cxx|cuda)_std_)2[0-9ab])");
  return llvm::any_of(kScripts, [&](const char *script) {
    const auto text = llvm::expectedToOptional(support::readSource(root.str() + "/" + script));
    return text && standard.match(*text);
  });
}

} // namespace warpcheck::command
