#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::frontend {
namespace {

using report::Status;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

report::UnitResult analyse(const std::string &source, std::vector<std::string> instantiations = {}) {
  return tests::analyzeFile({.file = "k.cu", .instantiations = std::move(instantiations), .contents = source},
                            {});
}

Status statusOf(const report::UnitResult &result, const std::string &name) {
  auto kernel = std::ranges::find(result.kernels, name, &report::KernelVerdict::name);
  EXPECT_NE(kernel, result.kernels.end()) << name;
  return kernel == result.kernels.end() ? Status::Partial : kernel->status;
}

TEST(Dialect, TakesWhatOnlyNvccTakes) {
  report::UnitResult result = tests::analyzeFile(
      {.file = "testdata/dialect/nvcc_only.cu", .flags = {"-rdc=true"}, .architecture = "sm_90"},
      {.dumpModel = true});
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_THAT(result.remarks, IsEmpty());
  for (const char *name : {"constructedShared", "noTemplateKeyword", "barePercent", "noCommas", "listToPair",
                           "intrinsics", "bytes", "noTypename", "discardedAsm", "pastedText",
                           "pointerAndZero", "atomics", "looseAttributes", "spacedLaunch"})
    EXPECT_NE(statusOf(result, name), Status::Skipped);
}

TEST(Dialect, AConstructedSharedVariableIsSharedAndNeverConstructed) {
  const std::string source = R"(
    struct Cell { int value; __device__ Cell() : value(0) {} __device__ ~Cell() { value = 1; } };
    template <class T> __global__ void k(int *out) {
      __shared__ T cells[64];
      [=] { cells[threadIdx.x].value = out[threadIdx.x]; }();
      SYNC;
      out[threadIdx.x] = cells[63 - threadIdx.x].value;
    }
    void run(int *out) { k<Cell><<<1, 64>>>(out); })";
  EXPECT_THAT(analyse("#define SYNC __syncthreads()" + source).findings, IsEmpty());
  EXPECT_EQ(analyse("#define SYNC" + source).findings.size(), 1U);
}

TEST(Dialect, AKernelThatLaunchesAKernelNeedsNoFlag) {
  report::UnitResult result = analyse(R"(
    __global__ void split(int *data, int depth) {
      __shared__ int tile[64];
      tile[threadIdx.x] = depth;
      data[threadIdx.x] = tile[63 - threadIdx.x];
      if (depth > 0)
        split<<<1, 64>>>(data, depth - 1);
    }
    void run(int *data) { split<<<1, 64>>>(data, 4); })");
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_EQ(statusOf(result, "split"), Status::Checked);
  EXPECT_EQ(result.findings.size(), 1U);
}

TEST(Dialect, FieldsThatCuda13Dropped) {
  report::UnitResult result = analyse("int f(cudaDeviceProp p) { return p.clockRate + p.computeMode; }");
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_THAT(result.remarks, IsEmpty());
}

TEST(Errors, ADroppedStatementCostsOnlyTheKernelsThatUseIt) {
  report::UnitResult result = analyse(R"(
    template <int N> __device__ void helper(int x) { asm("bar.sync %5;" :: "r"(x)); }
    __global__ void user() { helper<1>(0); }
    __global__ void bystander(int *out) { *out = 1; })");
  EXPECT_NE(statusOf(result, "user"), Status::Checked);
  EXPECT_EQ(statusOf(result, "bystander"), Status::Checked);
  EXPECT_THAT(tests::errorsOf(result), Contains(HasSubstr("invalid operand number")));
}

TEST(Errors, AreRemarksOnlyIfTheyHideNoKernel) {
  const std::string kernel = "template <class T> __global__ void k(T *out) { *out = 1; }\n";
  report::UnitResult harmless = analyse(kernel + "void run(int *p) { Gone<int> g; k<<<1, 1>>>(p); }");
  EXPECT_THAT(harmless.errors, IsEmpty());
  EXPECT_THAT(harmless.remarks, Contains(HasSubstr("Gone")));
  for (const char *host :
       {"void run(int *p) { k<Gone><<<1, 1>>>(p); }", "void run() { int x = ; }", "Gone global;"})
    EXPECT_THAT(analyse(kernel + host).errors, Not(IsEmpty())) << host;
}

TEST(PrecompiledHeader, ThatIsGoneOrIsNoneCostsNothing) {
  for (const char *path : {"gone.pch", "README.md"}) {
    const report::UnitResult result =
        tests::analyzeFile({.file = "k.cu",
                            .contents = "__global__ void k(int *out) { out[threadIdx.x] = 1; }",
                            .precompiled = {{path}}},
                           {});
    EXPECT_THAT(result.errors, IsEmpty()) << path;
    EXPECT_EQ(statusOf(result, "k"), Status::Checked) << path;
  }
}

TEST(Instantiate, SkipsTemplatesOfOtherUnitsButNotWrongArguments) {
  const std::string source =
      "namespace n { template <int N, class T> __global__ void k(T *out) { *out = N; } }";
  report::UnitResult result =
      analyse(source, {"other<1>", "n::other<1, int>", "m::k<1>", "n::k<128, float>"});
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_EQ(statusOf(result, "k"), Status::Checked);
  EXPECT_THAT(tests::errorsOf(analyse(source, {"n::k<128, Gone>"})), Contains(HasSubstr("<instantiate>:1")));
}

} // namespace
} // namespace warpcheck::frontend
