#include "tests/lowering/Lower.h"

#include <gtest/gtest.h>

namespace warpcheck::tests {
namespace {

using model::OpKind;

/// How many quotients and remainders the kernel's model has.
std::pair<size_t, size_t> divisionsIn(const std::string &name) {
  static const auto kKernels = lowerAll(R"(
struct By { unsigned divisor, multiplier, shift; };
__device__ unsigned divide(unsigned n, By by) { return (__umulhi(n, by.multiplier) + n) >> by.shift; }
__global__ void withAddend(int *p, By by) {
  const unsigned q = divide(blockIdx.x, by);
  p[q] = blockIdx.x - q * by.divisor;
}
__global__ void exceptOne(int *p, int n, int divisor, unsigned multiplier, unsigned shift) {
  const int q = divisor != 1 ? __umulhi(n, multiplier) >> shift : n;
  p[q] = n - q * divisor;
}
__global__ void throughWideProduct(int *p, By by) {
  const unsigned high = (static_cast<unsigned long long>(blockIdx.x) * by.multiplier) >> 32;
  const unsigned q = (high + blockIdx.x) >> by.shift;
  p[q] = blockIdx.x - by.divisor * q;
}
__global__ void byAnalogy(int *p, By rows, By columns) {
  p[divide(blockIdx.y, columns)] = blockIdx.x - divide(blockIdx.x, rows) * rows.divisor;
}
__global__ void noDivisor(int *p, By by) { p[divide(blockIdx.x, by)] = 0; }
__global__ void otherDividend(int *p, By by) { *p = blockIdx.y - divide(blockIdx.x, by) * by.divisor; }
)");
  const model::Kernel &kernel = kKernels.at(name);
  return {opsOf(kernel, OpKind::UDiv).size(), opsOf(kernel, OpKind::URem).size()};
}

TEST(Divisions, AreRestoredInEachSpelling) {
  for (const char *name : {"withAddend", "exceptOne", "throughWideProduct"})
    EXPECT_EQ(divisionsIn(name), std::pair(size_t{1}, size_t{1})) << name;
}

TEST(Divisions, TakeTheirDivisorFromAStructOfTheSameLayout) {
  EXPECT_EQ(divisionsIn("byAnalogy"), std::pair(size_t{2}, size_t{1}));
}

TEST(Divisions, StayProductsWithoutARemainderThatNamesTheDivisor) {
  for (const char *name : {"noDivisor", "otherDividend"})
    EXPECT_EQ(divisionsIn(name), std::pair(size_t{0}, size_t{0})) << name;
}

} // namespace
} // namespace warpcheck::tests
