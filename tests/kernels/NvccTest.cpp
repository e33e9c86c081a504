#include "tests/kernels/ReferenceKernel.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <map>

namespace warpcheck::tests {
namespace {

TEST(ReferenceKernels, CompileWithNvcc) {
  llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc");
  if (!nvcc)
    nvcc = llvm::sys::findProgramByName("nvcc", {"/usr/local/cuda/bin"});
  if (!nvcc)
    GTEST_SKIP() << "nvcc is not installed";
  std::map<std::string, std::vector<const ReferenceKernel *>> byArchitecture;
  for (const ReferenceKernel &kernel : referenceKernels())
    byArchitecture[kernel.architecture].push_back(&kernel);
  ASSERT_FALSE(byArchitecture.empty());

  llvm::SmallString<128> unit;
  ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("reference", "cu", unit));
  const std::string output = (unit + "bin").str();
  const llvm::FileRemover removeUnit(unit);
  const llvm::FileRemover removeOutput(output);
  for (const auto &[architecture, kernels] : byArchitecture) {
    std::ofstream(unit.c_str()) << combine(kernels);
    for (const char *form : {"-UFIXED", "-DFIXED"})
      EXPECT_EQ(llvm::sys::ExecuteAndWait(*nvcc, {*nvcc, "-std=c++17", "-w", "-cubin", "-arch", architecture,
                                                  form, unit, "-o", output}),
                0)
          << architecture << " " << form;
  }
}

} // namespace
} // namespace warpcheck::tests
