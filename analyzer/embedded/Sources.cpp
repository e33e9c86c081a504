#include "analyzer/embedded/Sources.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace warpcheck::embedded {
namespace {

using llvm::StringRef;

constexpr size_t kByKeyword = ~size_t{0};

constexpr auto kCompilers = std::to_array<Compiler>({
    {.name = "RawKernel", .source = {0, "code"}, .flags = {2, "options"}, .kernel = {1, "name"}},
    {.name = "RawModule",
     .source = {0, "code"},
     .flags = {kByKeyword, "options"},
     .instantiations = {kByKeyword, "name_expressions"}},
    {.name = "SourceModule",
     .source = {0, "source"},
     .flags = {2, "options"},
     .folders = {8, "include_dirs"}},
    {.name = "DynamicSourceModule",
     .source = {0, "source"},
     .flags = {3, "options"},
     .folders = {9, "include_dirs"}},
    {.name = "load_inline",
     .source = {2, "cuda_sources"},
     .flags = {kByKeyword, "extra_cuda_cflags"},
     .folders = {kByKeyword, "extra_include_paths"},
     .preamble = "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"},
});

} // namespace

llvm::ArrayRef<Compiler> compilers() { return kCompilers; }

std::vector<StringRef> kernelNamesIn(StringRef text) {
  static const llvm::Regex kSignature(
      R"(^[^;{]*void[[:space:]]+(__launch_bounds__ *\([^)]*\)[[:space:]]*)?([^[:space:](;]+)[[:space:]]*\([^;]*\{)");
  std::vector<StringRef> names;
  while (text.contains("__global__")) {
    text = text.split("__global__").second;
    if (llvm::SmallVector<StringRef, 3> groups; kSignature.match(text.split(';').first, &groups))
      names.push_back(groups[2]);
  }
  return names;
}

bool mayHoldCuda(StringRef python) {
  return definesKernel(python) ||
         llvm::any_of(kCompilers, [&](const Compiler &compiler) { return python.contains(compiler.name); });
}

} // namespace warpcheck::embedded
