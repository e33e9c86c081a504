#include "analyzer/model/PointsTo.h"
#include "analyzer/model/Print.h"
#include "analyzer/model/Source.h"
#include "analyzer/report/CallChain.h"
#include "tests/lowering/Lower.h"

#include <gmock/gmock.h>

namespace warpcheck::tests {
namespace {

using namespace model;
using testing::ElementsAre;
using testing::HasSubstr;

const Kernel &kernelNamed(const std::string &name) {
  static const auto kKernels = lowerAll(R"(#include <cassert>
__device__ float peek(const float *row) { __syncthreads(); return row[0]; }
__global__ void twice() { __shared__ float row[2][8]; peek(row[0]); peek(row[0]); }
struct Guard { int *count; __device__ ~Guard() { ++*count; } };
__global__ void jumps(int *p, int n) {
  for (int i = 0; i < n; ++i) {
    Guard guard{p};
    if (p[i] == 1) continue;
    if (p[i] == 2) break;
    switch (p[i]) { case 3: break; default: p[i] = 0; }
  }
}
__global__ void asserts(int *p, int n) { assert(n > 0); if (n > 9) __trap(); *p = n; }
extern __shared__ float values[];
extern __shared__ char flags[];
__global__ void externs() { values[0] = flags[9]; }
struct Shape { float *data; struct { unsigned rows, columns; } size; };
__global__ void __launch_bounds__(128) __cluster_dims__(2) fields(Shape s) { Shape copy = s; copy.data[copy.size.columns] = 0; }
__global__ void assigns(Shape s) { s.size.rows += 1; s.data[s.size.rows] = 0; }
__global__ void waits(unsigned address) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.relaxed.cta.shared.b64 p, [%0], 1; @!p bra L; }" :: "r"(address));
  asm volatile("bar.sync 1, 64;");
  __syncthreads();
}
__global__ void unknown(unsigned *p) {
  asm("frobnicate.b32 %0, %1;" : "=r"(*p) : "r"(*p));
  asm volatile("frobnicate.b32 [%0];" :: "l"(p));
  asm volatile("ld.b32 [;");
}
__global__ void tangled(int *p) {
  if (*p) goto inside;
  while (p[1]) { p[2] = 0; inside: p[3] = 0; }
}
__global__ void throughMemory(int *p, int i) {
  __shared__ int row[4];
  int *choices[2] = {row, p};
  *(int *)((size_t)choices[i] + 4) = 1;
}
)");
  return kKernels.at(name);
}

TEST(Model, NamesLambdasAndTheSharedVariablesThatTheyUseAsTheSourceDoes) {
  const auto kernels = lowerAll(R"(
    template <int N> __device__ void fill(int4 *from) {
      __shared__ int4 tile[N];
      auto put = [&](auto i) { tile[i].x = from[i].x; };
      put(threadIdx.x);
    }
    template <int N> __global__ void k(int4 *from) { fill<N>(from); }
    void run(int4 *from) { k<32><<<1, 32>>>(from); k<64><<<1, 64>>>(from); k<96><<<1, 96>>>(from); })");
  ASSERT_EQ(kernels.size(), 3U);
  for (const auto &[name, kernel] : kernels) {
    EXPECT_THAT(kernel.objects, ElementsAre(testing::Field(&MemoryObject::name, "tile"))) << name;
    EXPECT_EQ(kernel.sites[opsOf(kernel, OpKind::Store).at(0)->site].function, "put");
  }
}

TEST(Model, KeepsUnusedLoadsAndEqualBarriersWithTheirCalls) {
  const Kernel &kernel = kernelNamed("twice");
  EXPECT_EQ(opsOf(kernel, OpKind::Barrier).size(), 2U);
  const auto loads = opsOf(kernel, OpKind::Load);
  ASSERT_EQ(loads.size(), 2U);
  EXPECT_EQ(locationOf(kernel, loads[0]->site), locationOf(kernel, loads[1]->site));
  EXPECT_NE(kernel.sites[loads[0]->site].caller, kernel.sites[loads[1]->site].caller);
  EXPECT_EQ(report::callChain(kernel, loads[0]->site).at(0).message, "'twice' calls 'peek'");
  EXPECT_THAT(toString(kernel), HasSubstr("shared @row[2][8] 64 bytes"));
}

TEST(Model, MarksTheJumpsOfLoopsAndThreadsTheirCleanups) {
  const Kernel &kernel = kernelNamed("jumps");
  std::vector<std::pair<Jump, uint32_t>> marks;
  for (const Op *mark : opsOf(kernel, OpKind::JumpMark))
    marks.emplace_back(mark->as<Jump>(), locationOf(kernel, mark->site).line);
  EXPECT_THAT(marks, testing::UnorderedElementsAre(std::pair(Jump::Continue, 8), std::pair(Jump::Break, 9)));
  ASSERT_EQ(kernel.loops.size(), 1U);
  EXPECT_EQ(kernel.blocks[kernel.loops[0].header].predecessors.size(), 2U);
  EXPECT_EQ(opsOf(kernel, OpKind::Phi).size(), 1U) << toString(kernel);
}

TEST(Model, AssumesThatNothingTraps) {
  const Kernel &kernel = kernelNamed("asserts");
  EXPECT_EQ(kernel.blocks.size(), 1U);
  EXPECT_EQ(opsOf(kernel, OpKind::Assume).size(), 2U);
}

TEST(Model, HasOneObjectForAllExternSharedNames) {
  const Kernel &kernel = kernelNamed("externs");
  ASSERT_EQ(kernel.objects.size(), 1U);
  EXPECT_TRUE(kernel.objects[0].dynamic);
}

TEST(Model, ReadsStructParametersInPlaceAndNeverWritesThem) {
  const Kernel &kernel = kernelNamed("fields");
  EXPECT_THAT(toString(kernel), HasSubstr("s.data@0 s.size.rows@8 s.size.columns@12"));
  EXPECT_EQ(kernel.objects.size(), 1U);
  EXPECT_EQ(opsOf(kernel, OpKind::Load).size(), 2U);
  EXPECT_EQ(kernel.maxThreads, 128U);
  EXPECT_THAT(kernel.clusterShape, testing::Optional(ElementsAre(2, 1, 1)));
  EXPECT_EQ(opsOf(kernelNamed("assigns"), OpKind::Store).size(), 1U);
}

TEST(Model, TurnsPtxLabelsIntoLoops) {
  const Kernel &kernel = kernelNamed("waits");
  const Op &wait = *opsOf(kernel, OpKind::MbarrierWait).at(0);
  EXPECT_NE(kernel.blocks[wait.block].loop, kNone);
  EXPECT_EQ(wait.ordering, Ordering::Relaxed);
  EXPECT_FALSE(opsOf(kernel, OpKind::Barrier).at(0)->has(kAligned));
  EXPECT_TRUE(opsOf(kernel, OpKind::Barrier).at(1)->has(kAligned));
}

TEST(Model, AdmitsWhatItDoesNotKnow) {
  const Kernel &kernel = kernelNamed("unknown");
  EXPECT_EQ(opsOf(kernel, OpKind::Opaque).size(), 1U);
  EXPECT_THAT(kernel.notes, ElementsAre(HasSubstr("'frobnicate.b32'"), HasSubstr("does not parse")));
}

TEST(Model, GivesATangledLoopOneEntry) { EXPECT_EQ(kernelNamed("tangled").loops.size(), 1U); }

TEST(Model, FollowsPointersThroughLocalsAndIntegers) {
  const Kernel &kernel = kernelNamed("throughMemory");
  const PointsTo pointsTo(kernel);
  const OpId address = opsOf(kernel, OpKind::Store).back()->operands[0];
  EXPECT_TRUE(pointsTo.mayBeIn(address, Space::Shared));
  EXPECT_TRUE(pointsTo.mayBeGlobal(address));
  EXPECT_FALSE(pointsTo.mayBeIn(address, Space::Private));
}

} // namespace
} // namespace warpcheck::tests
