#include "analyzer/simt/plan/Plan.h"
#include "tests/lowering/Lower.h"

#include <gtest/gtest.h>

namespace warpcheck::tests {
namespace {

/// Whether a store to a clamped row, of what `fill` puts into `parts`, can be judged by indices alone.
bool hasDeterminants(const std::string &fill) {
  const auto kernels = lowerAll("__global__ void k(const int *in, int last, int *out) {"
                                "  __shared__ int tile[64];"
                                "  const int row = min(int(threadIdx.x), last);"
                                "  int parts[2];" +
                                fill + "tile[row] = parts[0] ^ parts[1]; __syncthreads(); }");
  return !simt::Plan(kernels.at("k"), {}).determinants.empty();
}

TEST(Determinants, LookThroughAnArrayThatALoopFills) {
  EXPECT_TRUE(hasDeterminants("for (int i = 0; i < 2; ++i) parts[i] = in[row] >> 16 * i;"));
  EXPECT_TRUE(hasDeterminants("for (int i = 0, sum = 0; i < 2; ++i) parts[i] = sum += in[2 * row + i];"));
}

TEST(Determinants, AreLackingWhereThreadsFillAnArrayDifferently) {
  EXPECT_FALSE(hasDeterminants("for (int i = 0; i < 2; ++i) parts[i ^ threadIdx.x % 2] = in[row + i];"));
  EXPECT_FALSE(hasDeterminants("for (int i = 0; i <= threadIdx.x % 2; ++i) parts[i] = in[row + i];"));
  EXPECT_FALSE(hasDeterminants("for (int i = 0; i < 2; ++i) if (out[threadIdx.x]) parts[i] = in[row + i];"));
  EXPECT_FALSE(hasDeterminants("if (out[threadIdx.x]) for (int i = 0; i < 2; ++i) parts[i] = in[row + i];"));
}

} // namespace
} // namespace warpcheck::tests
