#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::tests {
namespace {

using report::Status;
using testing::HasSubstr;

report::UnitResult analyze(const std::string &source, const Options &options = {}) {
  return analyzeFile({.file = "k.cu", .contents = source}, options);
}

report::KernelVerdict verdictOf(const report::UnitResult &result, const std::string &name) {
  const auto found = std::ranges::find(result.kernels, name, &report::KernelVerdict::name);
  EXPECT_NE(found, result.kernels.end()) << name;
  return found == result.kernels.end() ? report::KernelVerdict() : *found;
}

void expectVerdict(const report::UnitResult &result, const std::string &name, Status status,
                   const char *reason) {
  EXPECT_EQ(verdictOf(result, name).status, status) << name;
  EXPECT_THAT(reasonOf(verdictOf(result, name)), HasSubstr(reason)) << name;
}

TEST(Unit, AnErrorCostsOnlyTheKernelsThatReachIt) {
  const report::UnitResult result = analyze(R"(
struct Broken { Missing field; __device__ int get() { return 1; } };
struct Holder { __device__ int get() { return undeclared; } };
template <class T> __device__ int size(T value) { return value.size; }
__global__ void method(int *p) { *p = Holder().get(); }
__global__ void record(Broken *b, int *p) { *p = b->get(); }
template <class T> __global__ void some(T value, int *p) { *p = size(value); }
struct Sized { int size; };
template __global__ void some(Sized, int *);
template __global__ void some(float, int *);
__global__ void fine(int *p) { *p = 1; }
)");
  expectVerdict(result, "method", Status::Skipped, "'get' does not compile");
  expectVerdict(result, "record", Status::Skipped, "does not compile");
  expectVerdict(result, "some", Status::Partial, "'size' does not compile");
  expectVerdict(result, "fine", Status::Checked, "");
  EXPECT_THAT(errorsOf(result), testing::Contains(HasSubstr("kernel 'method'")));
}

constexpr const char *kInstantiations = R"(
#define TEN(x) x x x x x x x x x x
template <int N> __global__ void sizes(float *p) {
  __shared__ float row[64];
  if (N % 2 == 1) { __trap(); return; }
  row[threadIdx.x] = p[threadIdx.x];
  if constexpr (N != 14) __syncthreads(); else __syncwarp();
  p[threadIdx.x] = row[63 - threadIdx.x];
  WORK
}
template <int... N> void launch(float *p) { (sizes<N><<<1, 64>>>(p), ...); }
void all(float *p) { launch<1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20>(p); }
template <int N> __global__ void never() {}
__global__ void traps() { __trap(); }
)";

TEST(Unit, ChoosesInstantiationsThatCoverEveryBarrier) {
  const std::string large =
      std::string("#define WORK TEN(TEN(p[threadIdx.x] += p[65] * p[66];))") + kInstantiations;
  const report::UnitResult result = analyze(large);
  EXPECT_EQ(verdictOf(result, "sizes").instantiations, 15U);
  EXPECT_EQ(verdictOf(result, "sizes").instantiationsRun, 3U);
  EXPECT_EQ(result.findings.size(), 1U);
  expectVerdict(result, "never", Status::Skipped, "--instantiate 'never<");
  expectVerdict(result, "traps", Status::Skipped, "only traps");
  EXPECT_EQ(verdictOf(analyze(large, {.allInstantiations = true}), "sizes").instantiationsRun, 10U);
}

TEST(Unit, RunsEveryInstantiationOfASmallKernel) {
  EXPECT_EQ(verdictOf(analyze(std::string("#define WORK") + kInstantiations), "sizes").instantiationsRun,
            10U);
}

TEST(Unit, EndsOnCodeWithoutBounds) {
  const report::UnitResult result = analyze(R"(
__shared__ int row[64];
__device__ void descend(int n) { row[n & 63] = n; if (n > 0) descend(n - 1); }
__global__ void recursive(int n) { if (threadIdx.x == 0) descend(n); }
__global__ void indirect(void (*f)(int *)) { f(row); }
__device__ void elsewhere(int *);
__global__ void external() { elsewhere(row); }
template <int N> __device__ void doubling(int *p) {
  if constexpr (N == 0) *p += 1; else { doubling<N - 1>(p); doubling<N - 1>(p); }
}
__global__ void huge(int *p) { doubling<40>(p + threadIdx.x); }
template <int N> __device__ int nest(int x) { if constexpr (N == 0) return x; else return nest<N - 1>(x) ^ N; }
__global__ void deep(int *p) { p[threadIdx.x] = nest<400>(p[threadIdx.x]); }
__global__ void endless() { for (;;) { row[threadIdx.x] = 1; __syncthreads(); } }
__global__ void unrolled() {
#pragma unroll
  for (int i = 0; i < 100000000; ++i) { row[threadIdx.x] = i; __syncthreads(); }
}
__global__ void jumping(int n) {
  if (n > 1) goto inside;
again:
  row[threadIdx.x] = n;
inside:
  __syncthreads();
  if (--n > 0) goto again;
}
void launch(int n) { endless<<<1, 64>>>(); unrolled<<<1, 64>>>(); jumping<<<1, 64>>>(n); }
)");
  EXPECT_THAT(result.errors, testing::IsEmpty());
  for (const report::Finding &finding : result.findings)
    ADD_FAILURE() << finding.kernel << ": " << finding.message;
  expectVerdict(result, "recursive", Status::Partial, "recursive call to 'descend'");
  expectVerdict(result, "indirect", Status::Partial, "function pointer");
  expectVerdict(result, "external", Status::Partial, "'elsewhere'");
  expectVerdict(result, "huge", Status::Partial, "limit on a kernel's size, such as the call to 'doubling'");
  expectVerdict(result, "deep", Status::Checked, "");
  for (const char *name : {"endless", "unrolled", "jumping"})
    EXPECT_NE(verdictOf(result, name).status, Status::Skipped) << name;
}

TEST(Unit, PutsAProposedBarrierBeforeAWholeStatement) {
  const report::UnitResult result =
      analyze("__global__ void plain(float *p) {\r\n"
              "\t__shared__ float row[64];\r\n"
              "\trow[threadIdx.x] = p[threadIdx.x];\r\n"
              "\tp[threadIdx.x] = 2 * row[63 - threadIdx.x];\r\n"
              "}\r\n"
              "#define MIRROR(r, p) r[threadIdx.x] = p[64]; p[threadIdx.x] = r[63 - threadIdx.x]\r\n"
              "__global__ void macro(float *p) { __shared__ float row[64]; MIRROR(row, p); }\r\n"
              "void launch(float *p) { plain<<<1, 64>>>(p); macro<<<1, 64>>>(p); }\r\n");
  ASSERT_EQ(result.findings.size(), 2U);
  ASSERT_EQ(result.findings[0].fixes.size(), 1U);
  const report::Edit &edit = result.findings[0].fixes[0].edits.at(0);
  EXPECT_EQ(std::pair(edit.location.line, edit.location.column), std::pair(4U, 2U));
  EXPECT_EQ(edit.text, "__syncthreads();\r\n\t");
  EXPECT_FALSE(result.findings[0].fixes[0].safe);
  EXPECT_THAT(result.findings[1].fixes, testing::IsEmpty());
}

} // namespace
} // namespace warpcheck::tests
