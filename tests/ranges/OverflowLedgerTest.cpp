#include "analyzer/model/Reasons.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck {
namespace {

report::UnitResult analyze(const std::string &source) {
  return tests::analyzeFile({.file = "k.cu", .architecture = "sm_80", .contents = source},
                            tests::only({"stride-overflow"}));
}

/// For a source with one kernel and no finding.
bool takesAsSmall(const std::string &source) {
  const report::UnitResult result = analyze(source);
  EXPECT_THAT(result.findings, testing::IsEmpty()) << source;
  return result.kernels.at(0).coverage.has(model::Reason::SmallOffset);
}

TEST(StrideOverflow, AnOffsetThatStepsUnevenlyIsInTheLedger) {
  const auto coverageIf = [](const std::string &condition) {
    const std::string source = R"(
      __global__ void k(short *x, const bool *keep, int rows, short cols) {
        for (int row = 0, at = 0; row < rows; ++row) { x[at] = 0; )" +
                               condition + " at += cols; } }";
    return analyze(source).kernels.at(0).coverage;
  };
  EXPECT_TRUE(coverageIf("if (keep[row])").has(model::Reason::OffsetsSampled));
  EXPECT_FALSE(coverageIf("").has(model::Reason::OffsetsSampled));
}

TEST(StrideOverflow, AWrapBelowZeroThatIsNotSoughtIsInTheLedger) {
  const auto stepsTo = [](const std::string &row) {
    return takesAsSmall("__global__ void k(short *x, int rows, int cols) { const int at = blockIdx.x;"
                        "  if (at < rows) x[(" +
                        row + ") * cols + int(threadIdx.x)] = 0; }");
  };
  EXPECT_TRUE(stepsTo("1 - at"));
  EXPECT_TRUE(stepsTo("at - rows"));
  EXPECT_FALSE(stepsTo("at % 2 - 1"));
}

TEST(StrideOverflow, ASubscriptIntoAFixedArrayIsTrustedToFit) {
  const auto after = [](const std::string &use) {
    return analyze(R"(
      __constant__ float gains[64];
      extern __shared__ float open[];
      __global__ void k(float *x, const int *kinds) {
        const int kind = kinds[blockIdx.x];
        float gain = 1;)" +
                   use + "x[kind * 4096 + threadIdx.x] *= gain; }");
  };
  const report::UnitResult bounded = after("gain = gains[kind];");
  EXPECT_THAT(bounded.findings, testing::IsEmpty());
  EXPECT_TRUE(bounded.kernels.at(0).coverage.has(model::Reason::IndexTrusted));
  for (const char *use :
       {"gain = gains[kind % 64];", "if (kind < 64) gain = gains[kind];", "gain = open[kind];"})
    EXPECT_THAT(after(use).findings, testing::SizeIs(1)) << use;
}

TEST(StrideOverflow, AStrideThatTheLauncherKeepsInAnIntIsInTheLedger) {
  const auto givenAs = [](const std::string &type) {
    return takesAsSmall(R"(
      __global__ void k(short *x, int stride) { x[long(blockIdx.x) * stride + threadIdx.x] = 0; }
      void run(short *x, int rows, )" +
                        type + " given) { const int stride = given; k<<<rows, 32>>>(x, stride); }");
  };
  EXPECT_TRUE(givenAs("long"));
  EXPECT_FALSE(givenAs("int"));
}

TEST(StrideOverflow, AStrideThatIsTakenForTheLengthOfARowIsInTheLedger) {
  EXPECT_TRUE(takesAsSmall(R"(
    __global__ void k(short *x, int cols) { x[long(blockIdx.x) * cols + threadIdx.x % (cols / 2)] = 0; }
    void run(short *x, int rows, long cols) { k<<<rows, 32>>>(x, cols); })"));
}

TEST(StrideOverflow, EachProductOrCutThatIsPassedOverIsInTheLedger) {
  const auto storesAt = [](const std::string &offset) {
    return takesAsSmall("__global__ void k(short *x, const long *ids, unsigned n) { x[" + offset +
                        "] = n * n; }");
  };
  for (const char *offset : {"blockIdx.x * n % 1000", "(blockIdx.x * n) & 0xffff", "blockIdx.x * 2654435761u",
                             "threadIdx.x * n", "blockIdx.x * blockIdx.y", "int(ids[blockIdx.x])", "n * n"})
    EXPECT_TRUE(storesAt(offset)) << offset;
  for (const char *offset : {"long(blockIdx.x) * n % 1000", "threadIdx.x * 4096", "ids[blockIdx.x]"})
    EXPECT_FALSE(storesAt(offset)) << offset;
}

TEST(StrideOverflow, ABoundThatIsPassedOverIsInTheLedger) {
  const auto storesIf = [](const std::string &condition) {
    return takesAsSmall("__global__ void k(short *x, int n) { const long i = blockIdx.x; if (" + condition +
                        ") x[i] = 0; }");
  };
  EXPECT_TRUE(storesIf("i < 3 * n"));
  EXPECT_TRUE(storesIf("i != 3 * n"));
  EXPECT_FALSE(storesIf("i < 3L * n"));
  EXPECT_FALSE(storesIf("3 * n > 7"));
}

TEST(StrideOverflow, ASumThatTheHostCutsIntoATableIsInTheLedger) {
  const auto keptIn = [](const std::string &type) {
    return takesAsSmall("struct Parts { " + type + R"( starts[8]; };
      __global__ void k(short *x, Parts parts) { x[long(parts.starts[blockIdx.x]) + threadIdx.x] = 0; }
      void run(short *x, const long *lengths, int count) {
        Parts parts;
        long end = 0;
        for (int i = 0; i < count; end += lengths[i++]) parts.starts[i] = end;
        k<<<count, 32>>>(x, parts);
      })");
  };
  EXPECT_TRUE(keptIn("int"));
  EXPECT_FALSE(keptIn("long"));
}

} // namespace
} // namespace warpcheck
