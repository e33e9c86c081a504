#include "analyzer/model/Reasons.h"
#include "analyzer/project/Fixes.h"
#include "analyzer/support/Files.h"
#include "tests/support/Analyze.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <filesystem>
#include <fstream>

namespace warpcheck {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

Options overflowOnly() { return tests::only({"stride-overflow"}); }

report::UnitResult analyze(const fs::path &file) {
  report::UnitResult result =
      tests::analyzeFile({.file = file.string(), .architecture = "sm_80"}, overflowOnly());
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_FALSE(result.kernels.empty());
  for (const report::KernelVerdict &kernel : result.kernels)
    EXPECT_EQ(kernel.status, report::Status::Checked) << kernel.name << ": " << reasonOf(kernel);
  return result;
}

std::vector<report::Finding> findingsIn(const std::string &source, const Options &options = overflowOnly()) {
  return tests::analyzeFile({.file = "k.cu", .architecture = "sm_80", .contents = source}, options).findings;
}

std::multiset<uint32_t> linesOf(const report::UnitResult &result) {
  std::multiset<uint32_t> lines;
  for (const report::Finding &finding : result.findings)
    lines.insert(finding.location.line);
  return lines;
}

std::multiset<uint32_t> linesEndingWith(const fs::path &path, llvm::StringRef mark) {
  std::multiset<uint32_t> marked;
  std::ifstream file(path);
  uint32_t number = 1;
  for (std::string line; std::getline(file, line); ++number)
    if (line.ends_with(mark))
      marked.insert(number);
  return marked;
}

TEST(StrideOverflow, ReportsTheMarkedLinesAndNoOthers) {
  for (const auto &entry : fs::directory_iterator("testdata/overflow")) {
    if (entry.path().extension() != ".cu")
      continue;
    const report::UnitResult result = analyze(entry.path());
    EXPECT_EQ(linesOf(result), linesEndingWith(entry.path(), "// wraps")) << entry.path();
    std::set<uint32_t> noted;
    for (const report::Finding &finding : result.findings) {
      EXPECT_EQ(finding.level, report::Level::Warning) << finding.kernel;
      for (const report::Note &note : finding.notes)
        noted.insert(note.location.line);
    }
    EXPECT_THAT(noted, testing::IsSupersetOf(linesEndingWith(entry.path(), "// wraps too"))) << entry.path();
  }
}

constexpr const char *kRows = R"(__global__ void k(short *x, int stride) {
                                   const int row = blockIdx.x;
                                   x[row * stride + threadIdx.x] = 0;
                                 })";

TEST(StrideOverflow, GivesABelievableShape) {
  const auto findings = findingsIn(kRows);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].notes[0].message,
              HasSubstr("= 131072 when stride = 16384: a tensor of 2^31 elements, 4 GiB"));
}

TEST(StrideOverflow, HeedsTheLargestTensorAndAssumptions) {
  Options options = overflowOnly();
  options.maxTensorBytes = uint64_t{4} << 30;
  EXPECT_THAT(findingsIn(kRows, options), IsEmpty());
  options.maxTensorBytes *= 2;
  EXPECT_EQ(findingsIn(kRows, options).size(), 1U);
  options.assumptions = {"stride <= 1"};
  EXPECT_THAT(findingsIn(kRows, options), IsEmpty());
}

TEST(StrideOverflow, RanksByTheMemoryThatAWrapTakes) {
  const auto findings = findingsIn(R"(
    __global__ void halves(short *x, int s) { x[blockIdx.x * s + threadIdx.x] = 0; }
    __global__ void floats(float *x, int s) { x[blockIdx.x * s + threadIdx.x] = 0; }
    __global__ void copy(float *x, float *y, int s) { x[blockIdx.x * s + threadIdx.x] = y[long(blockIdx.x) * s]; })");
  ASSERT_EQ(findings.size(), 3U);
  EXPECT_GT(findings[0].rank, findings[1].rank);
  EXPECT_GT(findings[1].rank, findings[2].rank);
  EXPECT_THAT(findings[2].notes[0].message, HasSubstr("16 GiB; the kernel's tensors then take about 32 GiB"));
}

TEST(StrideOverflow, QuotesTheProductAsItIsWritten) {
  const auto findings = findingsIn(R"(
    __global__ void k(float *x, const int *pages, int2 size) { x[pages[blockIdx.x] * (size.x + 1) + threadIdx.x] = 0; })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].message, HasSubstr("'pages[blockIdx.x] * (size.x + 1)' is computed in 32 bits"));
}

TEST(StrideOverflow, IsHeadedByWhatWrapsFirst) {
  const auto findings = findingsIn(R"(__global__ void k(float *x, const float *gains, int n) {
                                        const float *gain = gains + int(blockIdx.x) * (n / 64);
                                        x += int(blockIdx.x) * n;
                                        x[threadIdx.x] *= gain[threadIdx.x / 64];
                                      })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].location.line, 3U);
  EXPECT_EQ(findings[0].notes.back().location.line, 2U);
}

TEST(StrideOverflow, WhatNeedsMoreThanADeviceIsANote) {
  const auto findings = findingsIn(R"(
    __global__ void one_value_a_block(float *maxima, int heads) { maxima[blockIdx.x * heads + blockIdx.y] = 0; }
    __global__ void innermost_of_four(double *x, long batch, long token, int head, int lane) {
      x[blockIdx.z * batch + blockIdx.y * token + blockIdx.x * head + threadIdx.x * lane] = 0;
    })");
  ASSERT_EQ(findings.size(), 2U);
  for (const report::Finding &finding : findings) {
    EXPECT_EQ(finding.level, report::Level::Note);
    EXPECT_THAT(finding.notes[0].message, HasSubstr("more than a device holds"));
  }
}

TEST(StrideOverflow, RowsThatAreGatheredWrapBeforeTheirSum) {
  const auto findings = findingsIn(R"(
    __global__ void pool(float *sums, const float *cache, const int *slots, const int *lengths, int most, int dim) {
      const int sequence = blockIdx.x;
      float sum = 0;
      for (int token = 0; token < lengths[sequence]; ++token)
        sum += cache[slots[long(sequence) * most + token] * dim + int(threadIdx.x)];
      sums[sequence * dim + int(threadIdx.x)] = sum;
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].location.line, 6U);
}

TEST(StrideOverflow, WhatNeedsAnUnlikelyShapeIsANote) {
  const auto findings = findingsIn(R"(
    __global__ void scale(float *x, int n, int increment) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i * increment] *= 2;
    }
    __global__ void few_rows(float *x, int cols) {
      for (int col = threadIdx.x; col < cols; col += 32) x[int(blockIdx.x) * cols + col] = 0;
    }
    void clear(float *x, int cols) { few_rows<<<16, 32>>>(x, cols); })");
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_THAT(findings, testing::Each(testing::Field(&report::Finding::level, report::Level::Note)));
  EXPECT_THAT(findings[0].notes[1].message, HasSubstr("a vector, whose stride is 1 in most calls"));
  EXPECT_THAT(findings[1].notes[1].message, HasSubstr("a row of more than 2^20 elements"));
}

/// The reason for which the one finding is a note, or nothing for a warning.
std::string doubtAbout(const std::string &source) {
  const auto findings = findingsIn(source);
  EXPECT_EQ(findings.size(), 1U) << source;
  return findings.empty() || findings[0].level == report::Level::Warning ? "" : findings[0].notes[1].message;
}

TEST(StrideOverflow, ATableOfIndicesIsANote) {
  EXPECT_THAT(doubtAbout(R"(__global__ void count(const int *experts, int *counts, int picks) {
                              atomicAdd(counts + experts[int(blockIdx.x) * picks + int(threadIdx.x)], 1);
                            })"),
              HasSubstr("a table of indices"));
  EXPECT_THAT(doubtAbout(R"(__global__ void number(int *slots, int picks) {
                              slots[int(blockIdx.x) * picks + int(threadIdx.x)] = blockIdx.x + 1;
                            })"),
              HasSubstr("a table of indices"));
  EXPECT_THAT(doubtAbout(R"(__global__ void count(const int *experts, int *counts, int n) {
                              const int i = blockIdx.x * blockDim.x + threadIdx.x;
                              if (i < n) atomicAdd(counts + experts[i], 1);
                            }
                            void run(int *experts, int *counts, long n) { count<<<n / 32, 32>>>(experts, counts, n); })"),
              HasSubstr("a table of indices"));
}

TEST(StrideOverflow, IntegersThatAreDataStayAWarning) {
  EXPECT_EQ(
      doubtAbout(
          R"(__global__ void add(int *x, int n) { x[int(blockIdx.x) * n + int(threadIdx.x)] += threadIdx.x; })"),
      "");
  EXPECT_EQ(
      doubtAbout(
          R"(__global__ void noise(int *x, int n) { x[int(blockIdx.x) * n + int(threadIdx.x)] = blockIdx.x ^ threadIdx.x; })"),
      "");
  EXPECT_EQ(doubtAbout(R"(__global__ void walk(const int *next, int *paths, int n) {
                            const int node = next[threadIdx.x];
                            paths[int(blockIdx.x) * n + int(threadIdx.x)] = next[node] > 0 ? node : 0;
                          })"),
            "");
  EXPECT_EQ(doubtAbout(R"(__global__ void gather(const int *from, const float *x, float *y, int n) {
                            const int at = blockIdx.x * n + threadIdx.x;
                            y[at] = x[from[at]];
                          })"),
            "");
}

TEST(StrideOverflow, OneMatrixOfABatchIsANote) {
  EXPECT_THAT(doubtAbout(R"(__global__ void k(short *x, int rows, int cols) {
                              const int row = blockIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
                              if (col < cols) x[long(blockIdx.z) * rows * cols + row * cols + col] = 0;
                            })"),
              HasSubstr("within one matrix of a batch"));
}

TEST(StrideOverflow, ACoordinateTimesAnUnrelatedStrideIsANote) {
  EXPECT_THAT(doubtAbout(R"(__global__ void k(short *out, const short *x, int n, int cols, int pitch) {
                              const int i = blockIdx.x * blockDim.x + threadIdx.x;
                              if (i < n) out[i] = x[i / cols * pitch + i % cols];
                            })"),
              HasSubstr("nothing shows that its tensor is larger"));
}

TEST(StrideOverflow, PackedWordsAreANote) {
  const auto unpack = [](const std::string &mask) {
    return doubtAbout("__global__ void k(const int *w, float *sums, int n) { atomicAdd(sums, "
                      "(w[int(blockIdx.x) * n + int(threadIdx.x)] >> 4) & " +
                      mask + "); }");
  };
  EXPECT_THAT(unpack("0xf"), HasSubstr("packed values"));
  EXPECT_EQ(unpack("0xffff"), "");
}

TEST(StrideOverflow, AQuarterOfADeviceInOneTensorIsANote) {
  const std::string vectors =
      "__global__ void k(float4 *x, int n) { x[int(blockIdx.x) * n + int(threadIdx.x)] = {}; }";
  EXPECT_THAT(doubtAbout(vectors), HasSubstr("a quarter of a device"));
  Options options = overflowOnly();
  options.maxTensorBytes *= 2;
  EXPECT_EQ(findingsIn(vectors, options).at(0).level, report::Level::Warning);
}

TEST(StrideOverflow, RowsThatTheLaunchMakesShortAreANote) {
  const auto launched = [](const std::string &stride) {
    return doubtAbout(std::string(kRows) + "void run(short *x, int rows) { k<<<rows, 32>>>(x, " + stride +
                      "); }");
  };
  EXPECT_THAT(launched("32"), HasSubstr("more than 2^25"));
  EXPECT_EQ(launched("4096"), "");
}

TEST(StrideOverflow, PicksFromShortRowsAreANote) {
  const auto launched = [](const std::string &result, const std::string &most) {
    return doubtAbout(R"(
      __global__ void pick(const float *scores, int *out, int cols) {
        __shared__ int winner;
        const int row = blockIdx.x, col = threadIdx.x;
        const float score = scores[row * cols + col];
        if (score > 0.5f) winner = )" +
                      result + R"(;
        __syncthreads();
        out[row] = winner;
      }
      void run(const float *scores, int *out, int rows, int cols) {
        if (cols <= )" +
                      most + ") pick<<<rows, 256>>>(scores, out, cols); }");
  };
  EXPECT_THAT(launched("col", "256"), HasSubstr("more than 2^20 rows"));
  EXPECT_EQ(launched("col", "262144"), "");
  EXPECT_EQ(launched("score * 100", "256"), "");
}

TEST(StrideOverflow, ACountIsANoteOnlyIfAnotherHostSizeWrapsFirst) {
  const auto withBytes = [](const std::string &bytes) {
    return doubtAbout(R"(
      __global__ void k(float *x, int rows, int cols) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < rows * cols) x[i] = 0;
      }
      void run(int rows, int cols, int layers) {
        float *x;
        if (layers > 0 && cudaMalloc(&x, )" +
                      bytes + R"() == cudaSuccess)
          k<<<(rows * cols + 255) / 256, 256>>>(x, rows, cols);
      })");
  };
  EXPECT_EQ(withBytes("sizeof(float) * rows * cols * layers"), "");
  EXPECT_THAT(withBytes("rows * cols * layers * sizeof(float)"),
              HasSubstr("the host makes a size in 32 bits"));
}

TEST(StrideOverflow, WhatWrapsOnlyAfterTheHostHasIsANote) {
  const auto launched = [](const std::string &type) {
    return doubtAbout(std::string(kRows) +
                      "void run(int rows, int stride) { short *x; cudaMalloc(&x, 2 * size_t(" + type +
                      "(rows) * stride)); k<<<rows, 32>>>(x, stride); }");
  };
  EXPECT_THAT(launched("int"), HasSubstr("the host makes a size in 32 bits"));
  EXPECT_EQ(launched("long"), "");
}

TEST(StrideOverflow, ACallerInTheUnitSpeaksForOthersUnlessItIsATest) {
  const auto calledBy = [](const std::string &caller) {
    return doubtAbout(std::string(kRows) + R"(
      void reserve(size_t);
      void run(short *x, int rows, int stride) { k<<<rows, 32>>>(x, stride); })" +
                      caller);
  };
  EXPECT_THAT(
      calledBy(
          "void all(short *x, int rows, int half) { reserve(2 * rows * half); run(x, rows, 2 * half); }"),
      HasSubstr("the host makes a size in 32 bits"));
  EXPECT_EQ(calledBy("void test(short *x) { run(x, 4, 32); }"), "");
}

TEST(StrideOverflow, ValuesThatGoWithWrittenIndicesAreANote) {
  EXPECT_THAT(doubtAbout(R"(__global__ void top(float *values, int *indices, float best, int k) {
                              const int at = blockIdx.x * k + threadIdx.x;
                              values[at] = best;
                              indices[at] = threadIdx.x;
                            })"),
              HasSubstr("a table of indices"));
}

TEST(StrideOverflow, AShapeThatTheSolverCannotMakeUsualIsANote) {
  const std::string source = std::string(kRows) + R"(
    void reserve(size_t);
    void run(short *x, int rows, int group, int stride) {
      reserve(rows * (stride + 1));
      k<<<rows / group * group, 32>>>(x, stride);
    })";
  EXPECT_THAT(doubtAbout(source), HasSubstr("the host makes a size in 32 bits"));
  Options hasty = overflowOnly();
  hasty.budget = 0.01;
  const report::UnitResult result =
      tests::analyzeFile({.file = "k.cu", .architecture = "sm_80", .contents = source}, hasty);
  EXPECT_TRUE(result.kernels.at(0).coverage.has(model::Reason::ShapeOpen));
  const report::Finding &finding = result.findings.at(0);
  EXPECT_EQ(finding.level, report::Level::Note);
  EXPECT_THAT(finding.notes.at(1).message, HasSubstr("the solver found no shape"));
}

TEST(StrideOverflow, AHostSizeOnAnotherPathDoesNotCount) {
  EXPECT_EQ(doubtAbout(std::string(kRows) + R"(
    void report(int);
    void run(short *x, int rows, int stride, bool verbose) {
      if (verbose) report(rows * stride);
      k<<<rows, 32>>>(x, stride);
    })"),
            "");
}

TEST(StrideOverflow, AHostSizeCountsUnderTheConditionOfItsBranch) {
  EXPECT_THAT(doubtAbout(std::string(kRows) + R"(
    void reserve(size_t);
    void run(short *x, int rows, int stride, bool staged) {
      if (staged) reserve(rows * stride);
      if (staged) k<<<rows, 32>>>(x, stride);
    })"),
              HasSubstr("the host makes a size in 32 bits"));
}

TEST(StrideOverflow, ASumThatWrapsOnlyAfterTheHostHasIsANote) {
  const auto launched = [](const std::string &type) {
    return doubtAbout(R"(
      __global__ void k(short *x, int rows, int cols) {
        for (int row = 0, at = threadIdx.x; row < rows; ++row, at += cols) x[at] = 0;
      }
      void run(int rows, int cols) { short *x; cudaMalloc(&x, 2 * size_t()" +
                      type + "(rows) * cols)); k<<<1, 32>>>(x, rows, cols); }");
  };
  EXPECT_THAT(launched("int"), HasSubstr("the host makes a size in 32 bits"));
  EXPECT_EQ(launched("long"), "");
}

TEST(StrideOverflow, AFewHugeStepsAreANote) {
  const auto launched = [](const std::string &parts) {
    return doubtAbout(R"(
      __global__ void k(short *x, int part, int row) { x[int(blockIdx.y) * part + int(threadIdx.y) * row + int(threadIdx.x)] = 0; }
      void run(short *x, int rows, int cols) { k<<<dim3(1, )" +
                      parts + "), dim3(32, 4)>>>(x, rows * cols, 64); }");
  };
  EXPECT_THAT(launched("8"), HasSubstr("a stride of more than 2^26"));
  EXPECT_EQ(launched("64"), "");
}

TEST(StrideOverflow, WhatIsAssumedOfOtherCallersIsInTheLedger) {
  const auto calledBy = [](const std::string &caller) {
    const std::string source = std::string(kRows) + R"(
      void reserve(size_t);
      void run(short *x, int rows, int stride) { k<<<rows, 32>>>(x, stride); })" +
                               caller;
    return tests::analyzeFile({.file = "k.cu", .architecture = "sm_80", .contents = source}, overflowOnly())
        .kernels.at(0)
        .coverage.has(model::Reason::CallersAlike);
  };
  EXPECT_TRUE(
      calledBy("void all(short *x, int rows, int n) { reserve(2 * rows * n); run(x, rows, 2 * n); }"));
  EXPECT_FALSE(calledBy("void test(short *x) { run(x, 4, 32); }"));
}

TEST(StrideOverflow, GivesTheLeastPlaneThatAConstantWraps) {
  const auto findings = findingsIn(R"(
    __global__ void k(float *f, int cells) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < cells) f[18 * cells + i] = 0;
    })");
  EXPECT_THAT(findings.at(0).notes.at(0).message, HasSubstr("wraps from cells = 119304648:"));
}

TEST(StrideOverflow, TakesARowOfHeadsForARow) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int token, int head) { x[int(blockIdx.x) * token + int(blockIdx.y) * head + int(threadIdx.x)] = 0; })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].notes[0].message, HasSubstr("= 131072 when token = 16384"));
}

TEST(StrideOverflow, TakesTheLastOfSeveralExtentsForAHead) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int tokens, int heads, int width) {
      const int sample = blockIdx.y / heads, head = blockIdx.y % heads;
      const int token = blockIdx.x * blockDim.y + threadIdx.y;
      x += (sample * tokens * heads + head) * width;
      x[size_t(token) * heads * width + threadIdx.x] = 0;
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].level, report::Level::Warning);
  EXPECT_THAT(findings[0].notes[0].message,
              testing::EndsWith("= 16777216 when width = 128: a tensor of 2^31 elements, 4 GiB"));
}

TEST(StrideOverflow, TheRoundsOfAGridStrideLoopAreNoOuterDimension) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int rows, int cols) {
      for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += blockDim.x * gridDim.x)
        for (int col = 0; col < cols; ++col) x[row * cols + col] = 0;
    })");
  EXPECT_THAT(findings.at(0).notes.at(0).message, testing::EndsWith("a tensor of 2^31 elements, 4 GiB"));
}

TEST(StrideOverflow, ATensorIsNoLargerForBeingReadThroughLoadedCoordinates) {
  const auto findings = findingsIn(R"(
    __global__ void k(const short *image, const short2 *places, short *out, int height, int width, int taps) {
      const int sample = blockIdx.x, at = sample * taps + threadIdx.x;
      const int y = places[at].y, x = places[at].x;
      out[at] = image[long(sample) * height * width + long(y) * width + x];
    })");
  EXPECT_THAT(findings.at(0).notes.at(0).message, HasSubstr("the kernel's tensors then take about 16 GiB"));
}

TEST(StrideOverflow, AnUnsignedProductThatIsHalvedLastsUntilItsOwnLimit) {
  const auto witnessOf = [](const std::string &start) {
    return findingsIn("__global__ void k(short2 *x, int cols) { const int start = " + start +
                      "; x[start + int(threadIdx.x)] = {}; }")
        .at(0)
        .notes.at(0)
        .message;
  };
  EXPECT_THAT(witnessOf("blockIdx.x * cols / 2"), HasSubstr("= 262144 when cols = 16384"));
  EXPECT_THAT(witnessOf("int(blockIdx.x) * cols / 2"), HasSubstr("= 131072 when cols = 16384"));
  EXPECT_THAT(witnessOf("blockIdx.x * cols / 2 * 2"), HasSubstr("= 131072 when cols = 16384"));
}

TEST(StrideOverflow, WhatAProgramNeverLaunchesIsANote) {
  const auto findings = findingsIn(std::string(kRows) + R"(
    void clear(short *x, int rows, int stride) { k<<<rows, 32>>>(x, stride); }
    int main() { clear(nullptr, 4, 32); })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].level, report::Level::Note);
  EXPECT_THAT(findings[0].notes[1].message, HasSubstr("the calls in this program do not lead to it"));
}

TEST(StrideOverflow, ARowThatAnArgumentPicksIsANote) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int row, int cols) {
      if (const int col = blockIdx.x * blockDim.x + threadIdx.x; col < cols) x[row * cols + col] = 0;
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].level, report::Level::Note);
  EXPECT_THAT(findings[0].notes[1].message, HasSubstr("an argument picks the row"));
}

TEST(StrideOverflow, AHeadInTheRowOfABlockIsANote) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, long stride, int heads, int half, int size) {
      for (int i = threadIdx.x; i < heads * half; i += blockDim.x)
        x[blockIdx.x * stride + i / half * size + i % half] = 0;
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].level, report::Level::Note);
  EXPECT_THAT(findings[0].notes[1].message, HasSubstr("a row of more than 2^20"));
}

TEST(StrideOverflow, NamesTheTableIntoWhichTheHostCuts) {
  const auto findings = findingsIn(R"(
    struct Batch { short *data[8]; int sizes[8]; };
    __global__ void k(Batch batch) {
      for (int i = threadIdx.x; i < batch.sizes[blockIdx.x]; i += blockDim.x) batch.data[blockIdx.x][i] = 0;
    }
    void clear(Batch batch, const long *sizes, int count) {
      for (int i = 0; i < count; ++i) batch.sizes[i] = sizes[i];
      k<<<count, 256>>>(batch);
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].message, HasSubstr("the 64-bit count 'batch.sizes[...]' is cut"));
}

TEST(StrideOverflow, AProductOfIntsOnTheHostNeverHad64Bits) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = 0;
    }
    void clear(short *x, long height, long width) {
      const int rows = height, cols = width, n = rows * cols;
      k<<<64, 256>>>(x, n);
    })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].message, HasSubstr("the count 'n' is a product that the host keeps in 32 bits"));
}

TEST(StrideOverflow, ACountThatIsWidenedAgainWrapsWithItsTypeOnTheHost) {
  const auto keptIn = [](const std::string &type) {
    const auto findings = findingsIn(R"(
      __global__ void k(short *x, long n) {
        if (const long i = long(blockIdx.x) * blockDim.x + threadIdx.x; i < n) x[i] = 0;
      }
      void clear(short *x, long size) { const )" +
                                     type + " n = size; k<<<size / 256 + 1, 256>>>(x, n); }");
    return findings.at(0).notes.at(0).message;
  };
  EXPECT_THAT(keptIn("int"), HasSubstr("wraps from n = 2^31"));
  EXPECT_THAT(keptIn("unsigned"), HasSubstr("wraps from n = 2^32"));
}

TEST(StrideOverflow, ACoordinatesStrideDoesNotSizeATensorBesideItsFlatIndex) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *out, const short *x, int n, int cols) {
      if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n) out[i] = x[i / cols * cols + i % cols];
    }
    void copy(short *out, const short *x, long n, int cols) { k<<<n / 32, 32>>>(out, x, n, cols); })");
  EXPECT_THAT(findings.at(0).notes.at(0).message,
              HasSubstr("4 GiB; the kernel's tensors then take about 8 GiB"));
}

TEST(StrideOverflow, ACoordinatesStrideDoesNotSizeATensorBesideAWideFlatIndex) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *out, const short *x, int rows, int cols) {
      if (const long i = long(blockIdx.x) * blockDim.x + threadIdx.x; i < rows * cols)
        out[i] = x[i / cols * cols + i % cols];
    })");
  EXPECT_THAT(findings.at(0).notes.at(0).message,
              HasSubstr("4 GiB; the kernel's tensors then take about 8 GiB"));
}

TEST(StrideOverflow, AWrapBelowZeroKeepsItsSigns) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *x, int cols) { const int step = -cols; x[int(blockIdx.x) * step + int(threadIdx.x)] = 0; })");
  EXPECT_THAT(findings.at(0).notes.at(0).message, HasSubstr("blockIdx.x = 131072 when step = -16384"));
}

TEST(StrideOverflow, AQuotientGivesNoCountOfElements) {
  const auto findings = findingsIn(R"(
    __global__ void k(short *scales, int cols) { scales[int(blockIdx.x) * cols / 128 + threadIdx.x] = 0; })");
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].notes[0].message,
              HasSubstr("before the division; the kernel's tensors then take about 32 MiB"));
}

class FixedCopies : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("overflow-fixes", path));
    folder = path.str().str();
  }
  void TearDown() override { fs::remove_all(folder); }

  /// Returns whether there was anything to fix.
  static bool fix(const fs::path &file) {
    const report::UnitResult result = analyze(file);
    support::Sources sources;
    const project::FixOutcome outcome = project::applyFixes(result.findings, true, sources);
    EXPECT_THAT(outcome.leftAlone, IsEmpty());
    EXPECT_EQ(outcome.applied, result.findings.size()) << file;
    return !result.findings.empty();
  }

  fs::path folder;
};

TEST_F(FixedCopies, CompileAndGiveNoFinding) {
  std::vector<fs::path> originals{"testdata/overflow/wrapping.cu", "testdata/overflow/host_cuts.cu"};
  for (const auto &entry : fs::directory_iterator("kernels/stride-overflow"))
    originals.push_back(entry.path());
  const auto nvcc = llvm::sys::findProgramByName("nvcc")
                        ? llvm::sys::findProgramByName("nvcc")
                        : llvm::sys::findProgramByName("nvcc", {"/usr/local/cuda/bin"});
  unsigned fixed = 0;
  for (const fs::path &original : originals) {
    const std::string copy = folder / original.filename();
    fs::copy_file(original, copy);
    if (!fix(copy))
      continue;
    ++fixed;
    EXPECT_THAT(linesOf(analyze(copy)), IsEmpty()) << llvm::cantFail(support::readSource(copy));
    if (nvcc)
      EXPECT_EQ(
          llvm::sys::ExecuteAndWait(*nvcc, {*nvcc, "-std=c++17", "-w", "-cubin", copy, "-o", copy + "bin"}),
          0)
          << original;
  }
  EXPECT_GT(fixed, 1U);
}

} // namespace
} // namespace warpcheck
