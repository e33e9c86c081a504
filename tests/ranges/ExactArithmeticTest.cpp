// Random kernels whose largest offset is known by plain arithmetic: the check must agree in both directions.

#include "tests/support/Analyze.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

#include <iostream>
#include <random>

namespace warpcheck {
namespace {

using llvm::formatv;

struct Case {
  std::string source; ///< one line
  bool wraps = false;
};

/// Builds `x[index * stride + lane]` with every limit in a random place, and the product near its type's end.
class Generator {
public:
  explicit Generator(uint64_t seed) : random(seed) {}

  Case next(unsigned number) {
    body = checks = "";
    const bool isUnsigned = below(3) == 0;
    const int64_t limit = int64_t{1} << (isUnsigned ? 32 : 31);
    const int64_t rows = 3 + below(int64_t{1} << (4 + below(20)));
    const int64_t scale = below(3) == 0 ? 2 + below(3) : 1;
    grid = "rows";
    const int64_t lastIndex = index(rows);
    const int64_t stride = std::clamp<int64_t>(strideNear(limit / scale / lastIndex), 1, 0x7fffffff / scale);
    bound("stride", stride);

    const char *type = isUnsigned ? "unsigned" : "int";
    const std::string product =
        formatv("{0}(i) * ({0}(stride){1})", type, scale == 1 ? "" : " * " + std::to_string(scale));
    const std::array<const char *, 4> uses{"x[{0} + threadIdx.x] = 0;", "x += {0}; x[threadIdx.x] = 0;",
                                           "const long at = {0}; x[at + threadIdx.x] = 0;",
                                           "[&](long at) {{ x[at] = 0; }({0} + threadIdx.x);"};
    const int64_t use = below(uses.size());
    std::string access = formatv(uses[use], product);
    const bool widened = below(8) == 0;
    if (widened)
      access = formatv(uses[use], "long(i) * stride");
    return {formatv("__global__ void k{0}(char *x, const int *ids, int rows, int stride) {{ {1} {{ {2} } } "
                    "void go{0}(char *x, const int *ids, int rows, int stride) {{ {3} k{0}<<<{4}, 32>>>(x, "
                    "ids, rows, stride); }",
                    number, prefix + body, access, checks, grid),
            !widened && lastIndex * stride * scale >= limit};
  }

private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random() % static_cast<uint64_t>(limit)); }

  int64_t strideNear(int64_t edge) {
    const int64_t way = below(4);
    return way < 2 ? edge + below(4) - 1 : way == 2 ? edge / 2 : edge * 2;
  }

  void bound(const char *name, int64_t largest) {
    switch (below(4)) {
    case 0: checks += formatv("if ({0} > {1}) return; ", name, largest); break;
    case 1: checks += formatv("{0} = {0} < {1} ? {0} : {1}; ", name, largest); break;
    case 2: prefix += formatv("if (!({0} <= {1})) return; ", name, largest); break;
    default: prefix += formatv("__builtin_assume({0} < {1}L); ", name, largest + 1); break;
    }
  }

  /// Declares `i`, and returns its largest value.
  int64_t index(int64_t rows) {
    prefix.clear();
    bound("rows", rows);
    switch (below(6)) {
    case 0: body = "const int i = blockIdx.x;"; return rows - 1;
    case 1: body = "const int i = gridDim.x - 1 - blockIdx.x;"; return rows - 1;
    case 2:
      body = "const int i = blockIdx.y;";
      grid = "dim3(1, rows)";
      return std::min<int64_t>(rows, 65535) - 1;
    case 3: body = "const int i = ids[blockIdx.x]; if (i < rows)"; return rows - 1;
    case 4: body = "const int i = blockIdx.x / 2;"; return (rows - 1) / 2;
    default: break;
    }
    const int64_t step = 1 + below(2);
    body = formatv("for (int i = 0; i < rows; i += {0})", step);
    return (rows - 1) / step * step;
  }

  std::mt19937_64 random;
  std::string prefix;
  std::string body;
  std::string checks;
  std::string grid;
};

/// WARPCHECK_ORACLE_KERNELS asks for a longer run.
TEST(StrideOverflow, AgreesWithExactArithmetic) {
  constexpr unsigned kBatch = 250;
  const char *wanted = std::getenv("WARPCHECK_ORACLE_KERNELS");
  const unsigned total = wanted != nullptr ? std::stoul(wanted) : kBatch;
  const Options options = tests::only({"stride-overflow"});
  Generator generator(1);
  unsigned wrapping = 0;
  unsigned undecided = 0; // the solver may give up right at the edge, if it says so
  for (unsigned done = 0; done < total; done += kBatch) {
    std::vector<Case> cases;
    std::string source;
    for (unsigned number = 0; number < kBatch; ++number)
      source += cases.emplace_back(generator.next(number)).source + "\n";
    const auto result =
        tests::analyzeFile({.file = "random.cu", .architecture = "sm_80", .contents = source}, options);
    ASSERT_EQ(result.kernels.size(), kBatch);
    std::set<uint32_t> reported;
    for (const report::Finding &finding : result.findings)
      reported.insert(finding.location.line);
    for (const report::KernelVerdict &kernel : result.kernels) {
      const Case &one = cases[kernel.location.line - 1];
      wrapping += one.wraps ? 1 : 0;
      if (kernel.status == report::Status::Partial && !reported.contains(kernel.location.line))
        ++undecided;
      else
        EXPECT_EQ(reported.contains(kernel.location.line), one.wraps) << one.source;
    }
  }
  std::cout << total << " kernels, " << wrapping << " wrap, " << undecided << " undecided\n";
  EXPECT_LE(undecided, total / 100);
  EXPECT_GT(wrapping, total / 5);
  EXPECT_LT(wrapping, total - total / 5);
}

} // namespace
} // namespace warpcheck
