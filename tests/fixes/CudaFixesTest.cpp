#include "analyzer/project/Fixes.h"
#include "tests/support/Analyze.h"
#include "tests/support/Scratch.h"

#include <gmock/gmock.h>
#include <llvm/Support/Program.h>

namespace warpcheck {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CudaFixes : public testing::Test {
protected:
  report::UnitResult analyze(std::vector<std::string> flags = {}) const {
    report::UnitResult result = tests::analyzeFile(
        {.file = scratch.root + "/k.cu", .flags = std::move(flags), .architecture = "sm_80"},
        tests::only({"stride-overflow"}));
    EXPECT_THAT(result.errors, IsEmpty());
    return result;
  }

  static void apply(const report::UnitResult &result, bool unsafeToo) {
    support::Sources sources;
    EXPECT_THAT(project::applyFixes(result.findings, unsafeToo, sources).errors, IsEmpty());
  }

  void copyForms() const {
    scratch.write("k.cu", llvm::cantFail(support::readSource("testdata/fixes/forms.cu")));
  }

  tests::Scratch scratch;
};

TEST_F(CudaFixes, AreSafeUnsafeOrAbsentAsMarked) {
  copyForms();
  const report::UnitResult result = analyze();
  ASSERT_EQ(result.findings.size(), result.kernels.size());
  support::Sources sources;
  for (const report::Finding &finding : result.findings) {
    SCOPED_TRACE(finding.kernel);
    llvm::StringRef mark = sources.line(finding.kernelLocation.file, finding.kernelLocation.line - 1);
    if (mark.consume_front("// no fix: ")) {
      EXPECT_THAT(finding.fixes, IsEmpty());
      EXPECT_THAT(finding.notes.back().message, HasSubstr(mark));
      continue;
    }
    ASSERT_THAT(finding.fixes, Not(IsEmpty()));
    const bool isUnsafe = mark.consume_front("// unsafe: ");
    EXPECT_NE(finding.fixes[0].safe, isUnsafe);
    EXPECT_THAT(finding.fixes[0].description, HasSubstr(isUnsafe ? mark : "64"));
  }
}

TEST_F(CudaFixes, GiveTheExpectedTextInOnePass) {
  copyForms();
  apply(analyze(), /*unsafeToo=*/true);
  EXPECT_EQ(scratch.read("k.cu"), llvm::cantFail(support::readSource("testdata/fixes/forms.fixed.cu")));
  std::vector<std::string> left;
  for (const report::Finding &finding : analyze().findings)
    left.push_back(finding.kernel);
  EXPECT_THAT(left, testing::UnorderedElementsAre("body_of_a_macro", "address_taken", "launched_by_addresses",
                                                  "kept_in_a_generic_struct"));
}

TEST_F(CudaFixes, GiveWhatNvccCompiles) {
  auto nvcc = llvm::sys::findProgramByName("nvcc");
  if (!nvcc)
    nvcc = llvm::sys::findProgramByName("nvcc", {"/usr/local/cuda/bin"});
  if (!nvcc)
    GTEST_SKIP() << "no nvcc";
  EXPECT_EQ(llvm::sys::ExecuteAndWait(
                *nvcc, {*nvcc, "-std=c++17", "-w", "-rdc=true", "--expt-relaxed-constexpr", "-ptx",
                        "testdata/fixes/forms.fixed.cu", "-o", scratch.root + "/k.ptx"}),
            0);
}

constexpr const char *kStrides = "using index_t = int;\nstruct Strides { index_t row; };\n";
constexpr const char *kStrided = R"(#include "strides.h"
__global__ void k(float *x, Strides strides) { x[blockIdx.x * strides.row + threadIdx.x] = 0; }
)";

TEST_F(CudaFixes, ChangeATypedefInTheProjectsHeaderOrElseCast) {
  scratch.write("include/strides.h", kStrides);
  scratch.write("k.cu", kStrided);
  const report::UnitResult result = analyze({"-I" + scratch.root + "/include"});
  apply(result, /*unsafeToo=*/true);
  EXPECT_THAT(scratch.read("include/strides.h"), HasSubstr("using index_t = int64_t;"));
  EXPECT_EQ(scratch.read("k.cu"), kStrided);

  scratch.write("include/strides.h", kStrides);
  apply(result, /*unsafeToo=*/false);
  EXPECT_EQ(scratch.read("include/strides.h"), kStrides);
  EXPECT_THAT(scratch.read("k.cu"), HasSubstr("static_cast<int64_t>(blockIdx.x) * strides.row"));
}

TEST_F(CudaFixes, NeverEditALibrary) {
  scratch.write("copied/LICENSE", "");
  for (const auto &[flag, folder] :
       {std::pair("-isystem", "installed"), {"-I", "third_party/lib"}, {"-I", "copied"}}) {
    SCOPED_TRACE(folder);
    const std::string header = std::string(folder) + "/strides.h";
    scratch.write(header, kStrides);
    scratch.write("k.cu", kStrided);
    apply(analyze({flag, scratch.root + "/" + folder}), /*unsafeToo=*/true);
    EXPECT_EQ(scratch.read(header), kStrides);
    EXPECT_THAT(scratch.read("k.cu"), HasSubstr("static_cast<int64_t>(blockIdx.x)"));
  }
}

TEST_F(CudaFixes, FallBackToCastsWhereATypedefCannotChange) {
  scratch.write("strides.h", std::string(kStrides) + "static_assert(sizeof(Strides) == 4);\n");
  scratch.write("k.cu", kStrided);
  const report::UnitResult result = analyze();
  ASSERT_EQ(result.findings.at(0).fixes.size(), 1U);
  EXPECT_TRUE(result.findings[0].fixes[0].safe);
}

TEST_F(CudaFixes, AreWithdrawnIfTheyDoNotCompile) {
  scratch.write("k.cu", R"(
    __device__ int start(int row, int cols) { return row * cols; }
    __device__ int (*chosen)(int, int) = start;
    __global__ void broken(float *x, int cols) { x[start(blockIdx.x, cols) + threadIdx.x] = 0; }
    __global__ void sound(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; })");
  const report::UnitResult result = analyze();
  ASSERT_EQ(result.findings.size(), 2U);
  EXPECT_THAT(result.findings[0].fixes, IsEmpty());
  EXPECT_THAT(result.findings[0].notes.back().message, HasSubstr("does not compile"));
  EXPECT_EQ(result.findings[1].fixes.size(), 1U);
}

TEST_F(CudaFixes, AreOfferedBesideHostCodeThatDoesNotCompile) {
  scratch.write("k.cu", R"(
    struct Buffer { Buffer(int); };
    Buffer *make(int n) {
      auto size = n.count();
      Buffer local(size);
      int copy(size), &alias(size);
      return new Buffer(size);
    }
    __global__ void k(float *x, int cols) { x[blockIdx.x * cols + threadIdx.x] = 0; })");
  const report::UnitResult result =
      tests::analyzeFile({.file = scratch.root + "/k.cu"}, tests::only({"stride-overflow"}));
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].fixes.size(), 1U);
}

TEST_F(CudaFixes, AreOfferedInPartIfASignatureCannotFollow) {
  scratch.write("k.cu", R"(
    __global__ void k(float *x, int stride) { x[int(blockIdx.x) * stride + int(threadIdx.x)] = 0; }
    void launch(float *x, int rows, long stride) {
      void (*chosen)(float *, int) = k;
      chosen<<<rows, 32>>>(x, stride);
    })");
  const report::UnitResult result = analyze();
  ASSERT_EQ(result.findings.size(), 1U);
  ASSERT_EQ(result.findings[0].fixes.size(), 1U);
  EXPECT_TRUE(result.findings[0].fixes[0].safe);
  EXPECT_TRUE(result.findings[0].fixes[0].isPartial);
}

TEST_F(CudaFixes, AreInPartForAKernelThatSharesAHelperWithSuchAFix) {
  scratch.write("k.cu", R"(
    __device__ void clear(float *x, int row, int stride) { x[row * stride + int(threadIdx.x)] = 0; }
    __global__ void pinned(float *x, int stride) { clear(x, blockIdx.x, stride); }
    __global__ void other(float *x, float *y, int cols, int pitch) {
      clear(x, blockIdx.x, cols);
      y[int(blockIdx.y) * pitch + int(threadIdx.x)] = 1;
    }
    void launch(float *x, float *y, int rows, long stride, int cols, long pitch) {
      void (*chosen)(float *, int) = pinned;
      chosen<<<rows, 32>>>(x, stride);
      other<<<dim3(rows, rows), 32>>>(x, y, cols, pitch);
    })");
  const report::UnitResult result = analyze();
  ASSERT_THAT(result.findings, Not(IsEmpty()));
  for (const report::Finding &finding : result.findings)
    EXPECT_TRUE(finding.fixes.at(0).isPartial) << finding.kernel;
}

} // namespace
} // namespace warpcheck
