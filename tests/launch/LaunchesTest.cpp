#include "analyzer/frontend/launch/Launches.h"
#include "analyzer/frontend/parse/Parse.h"
#include "analyzer/smt/Solver.h"

#include <clang/AST/Decl.h>
#include <gmock/gmock.h>

#include <set>

namespace warpcheck::frontend {
namespace {

using smt::Term;
using testing::ElementsAre;
using testing::IsEmpty;

class Launches : public testing::Test {
protected:
  /// Interprets `host`, which may launch `k(int n, int *p)` or kernels of its own.
  void run(const std::string &host, double budget = 1) {
    const command::Unit unit{.file = "host.cu",
                             .architecture = "sm_90",
                             .contents = "__global__ void k(int n, int *p) {}\n" + host};
    const auto result = parseUnit(unit, [&](clang::ASTContext &context, clang::Preprocessor &) {
      for (auto &[kernel, found] : findLaunches(context, terms, budget))
        byKernel[kernel->getNameAsString()] = std::move(found.launches);
      return report::UnitResult{};
    });
    ASSERT_THAT(result.errors, IsEmpty());
  }

  static bool possible(const model::Launch &launch, Term fact) {
    std::vector<Term> constraints = launch.conditions;
    constraints.push_back(fact);
    smt::Assignment assignment;
    return smt::Solver().solve(constraints, assignment) != smt::Answer::Unsat;
  }

  /// The multiples of 32 that blockDim.x can be.
  std::set<int64_t> widths(const std::string &kernel = "k") {
    std::set<int64_t> result;
    for (const model::Launch &launch : byKernel[kernel])
      for (int64_t width = 32; width <= 1024; width += 32)
        if (possible(launch, terms.eq(launch.block[0], Term::constant(width))))
          result.insert(width);
    return result;
  }

  const model::Launch &only(const std::string &kernel = "k") {
    EXPECT_EQ(byKernel[kernel].size(), 1U);
    return byKernel[kernel].at(0);
  }

  smt::Terms terms;
  std::map<std::string, std::vector<model::Launch>> byKernel;
};

TEST_F(Launches, FollowsLocalsDim3AndDefaultArguments) {
  run(R"(static void go(int n, int warps, int lanes = 32) {
           dim3 block(lanes); block.y = warps;
           k<<<(n + 127) / 128, block, warps * sizeof(float)>>>(n, nullptr);
         }
         void entry(int rows) { go(rows, 4); })");
  const model::Launch &launch = only();
  EXPECT_THAT(launch.block, ElementsAre(Term::constant(32), Term::constant(4), Term::constant(1)));
  EXPECT_TRUE(launch.dynamicSharedBytes.is(16));
  EXPECT_EQ(launch.line, 4U);
  EXPECT_EQ(launch.grid[0], terms.div(launch.arguments[0].value.plus(127), Term::constant(128)));
  EXPECT_EQ(launch.arguments[0].value.base->name, "rows");
  EXPECT_TRUE(launch.arguments[1].value.isFalse());
}

TEST_F(Launches, APointerThatWasReadThroughIsNotNull) {
  run(R"(struct Shape { int rows, kind; };
         __global__ void optional(int n) {}
         void go(const Shape *always, const Shape *sometimes, bool wanted) {
           const int rows = always ? always->rows : 0, more = sometimes ? sometimes->rows : 0;
           if (always->kind == 1 || (wanted && sometimes->kind == 1)) return;
           k<<<1, 32>>>(rows, nullptr);
           optional<<<1, 32>>>(more);
         })");
  EXPECT_EQ(only().arguments[0].value.base->kind, smt::Kind::Symbol);
  EXPECT_EQ(only("optional").arguments[0].value.base->kind, smt::Kind::Ite);
}

TEST_F(Launches, OneThatMayOverlapStandsForItsSerialTwin) {
  run(R"(__global__ void other(int n, int *p) {}
         template <class Kernel> static void start(Kernel kernel, bool serial, int threads, int n, int *p) {
           if (serial) {
             kernel<<<1, threads>>>(n, p);
             return;
           }
           cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
           early.val.programmaticStreamSerializationAllowed = 1;
           cudaLaunchConfig_t config{dim3(1), dim3(32), 0, nullptr, &early, 1};
           cudaLaunchKernelEx(&config, kernel, n, p);
         }
         void same(bool serial, int n, int *p) { start(k, serial, 32, n, p); }
         void wider(bool serial, int n, int *p) { start(other, serial, 64, n, p); })");
  EXPECT_NE(only().overlap, model::Launch::Overlap::Never);
  EXPECT_THAT(widths("other"), ElementsAre(32, 64));
}

TEST_F(Launches, UnrollsDoublingLoops) {
  run("void go(long cols) { int t = 32; while (t < cols && t < 512) t *= 2; k<<<1, t>>>(cols, 0); }");
  EXPECT_THAT(widths(), ElementsAre(32, 64, 128, 256, 512));
  const model::Launch &launch = only();
  EXPECT_FALSE(possible(launch, terms.both(terms.eq(launch.block[0], Term::constant(64)),
                                           terms.eq(launch.arguments[0].value, Term::constant(65)))));
}

TEST_F(Launches, ForgetsWhatOtherLoopsAssign) {
  run(R"(void go(int n) {
           int t = 32, kept = 7, *alias = &t;
           for (int i = 0; i < n; ++i) if (i == 100) *alias = 64;
           k<<<1, t>>>(kept, 0);
         })");
  EXPECT_TRUE(widths().contains(64));
  EXPECT_TRUE(only().block[0].has(smt::kApproximate));
  EXPECT_TRUE(only().arguments[0].value.is(7));
}

TEST_F(Launches, TurnsChecksIntoConditions) {
  run(R"(#include <cassert>
         [[noreturn]] void die();
         static void require(bool ok) { if (!ok) throw 1; }
         void go(int n, int m, int other) {
           assert(n % 4 == 0); require(n <= 4096);
           if (other % 3) die();
           if (n * m > 1000000) return;
           k<<<m, 64>>>(n, 0);
         })");
  const model::Launch &launch = only();
  const Term n = launch.arguments[0].value;
  EXPECT_EQ(n.range().hi, 4096);
  EXPECT_EQ(launch.conditions.size(), 2U);
  EXPECT_FALSE(possible(launch, terms.eq(n, Term::constant(6))));
  EXPECT_TRUE(possible(launch, terms.eq(n, Term::constant(8))));
}

TEST_F(Launches, PairsFunctionPointersWithTheirShapes) {
  run(R"(__global__ void wide(int, int *) {}
         template <class... A> void forward(void (*f)(A...), int t, A... a) { f<<<1, t>>>(a...); }
         void go(int n, int *p) {
           auto f = k; int t = 64;
           switch (n) { case 1: f = wide; [[fallthrough]]; case 2: t = 256; break; default: break; }
           forward(f, t, n, p);
         })");
  EXPECT_THAT(widths("k"), ElementsAre(64, 256));
  EXPECT_THAT(widths("wide"), ElementsAre(256));
  EXPECT_TRUE(only("wide").arguments[0].value.is(1));
}

TEST_F(Launches, FollowsLambdasAndStructs) {
  run(R"(struct Shape { int rows, cols = 96; };
         struct Params { float scale; Shape shape; long stride; };
         __global__ void s(Params) {}
         template <class F> void dispatch(F &&f) { f(2); }
         void go(const Params &in) {
           Params p{1, {in.shape.rows}, in.stride};
           int t = 0;
           [&] { t = p.shape.cols; }();
           dispatch([=](auto factor) { s<<<in.shape.rows, t * factor>>>(p); });
         })");
  const model::Launch &launch = only("s");
  EXPECT_TRUE(launch.block[0].is(192));
  ASSERT_EQ(launch.arguments.size(), 3U);
  EXPECT_EQ(launch.arguments[0].offset, 4U);
  EXPECT_EQ(launch.arguments[0].value, launch.grid[0]);
  EXPECT_TRUE(launch.arguments[1].value.is(96));
  EXPECT_FALSE(launch.arguments[2].value.has(smt::kApproximate));
}

TEST_F(Launches, FollowsTheLaunchFunctions) {
  run(R"(__global__ void ex(int, int *) {}
         void go(int n, int *p) {
           void *args[] = {&n, &p};
           cudaLaunchCooperativeKernel((void *)k, dim3(n), dim3(128), args, 64, 0);
           cudaLaunchAttribute attribute[1];
           attribute[0].id = cudaLaunchAttributeClusterDimension;
           attribute[0].val.clusterDim = {2, 1, 1};
           cudaLaunchConfig_t config = {};
           config.gridDim = 8; config.blockDim = dim3(64); config.attrs = attribute; config.numAttrs = 1;
           cudaLaunchKernelEx(&config, ex, 5, p);
         })");
  EXPECT_EQ(only().arguments[0].value, only().grid[0]);
  EXPECT_TRUE(only().dynamicSharedBytes.is(64));
  EXPECT_THAT(widths("ex"), ElementsAre(64));
  EXPECT_EQ(only("ex").cluster, (std::array<uint32_t, 3>{2, 1, 1}));
  EXPECT_TRUE(only("ex").arguments[0].value.is(5));
}

TEST_F(Launches, KnowsTheDevice) {
  run(R"(#include <algorithm>
         void go(int n) {
           cudaDeviceProp device; int lanes;
           if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return;
           cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
           k<<<ceilf(n / 256.0f), std::min(device.maxThreadsPerBlock, lanes * device.major)>>>(n, 0);
         })");
  // Code for sm_90 runs on later devices too.
  EXPECT_THAT(widths(), ElementsAre(32 * 9, 32 * 10, 32 * 11, 32 * 12));
  EXPECT_EQ(only().grid[0], terms.div(only().arguments[0].value.plus(255), Term::constant(256)));
}

TEST_F(Launches, SeesANodeOfAGraph) {
  run(R"(void go(cudaGraph_t graph, int *p) {
           int n = 5;
           void *arguments[] = {&n, &p};
           cudaKernelNodeParams node = {};
           node.func = (void *)k;
           node.blockDim = dim3(96);
           node.sharedMemBytes = 40;
           node.kernelParams = arguments;
           cudaGraphAddKernelNode(nullptr, graph, nullptr, 0, &node);
         })");
  EXPECT_THAT(widths(), ElementsAre(96));
  EXPECT_TRUE(only().dynamicSharedBytes.is(40));
  EXPECT_TRUE(only().arguments[0].value.is(5));
}

TEST_F(Launches, GoesOnAfterALoopThatEndsOnMinusOne) {
  run(R"(int next_option();
         void go(int n) { while (next_option() != -1) {} k<<<1, 96>>>(n, 0); })");
  EXPECT_THAT(widths(), ElementsAre(96));
}

TEST_F(Launches, KeepsTheShapeOfAKernelWhoseOnlyLaunchIsDead) {
  run(R"(void go(int n) { const int mode = 0; if (mode == 1) k<<<1, 96>>>(n, 0); })");
  EXPECT_THAT(widths(), ElementsAre(96));
}

TEST_F(Launches, GivesADeadLaunchWhatEarlierBranchesOnItsFlagChose) {
  run(R"(__global__ void plain(int n) {}
         void go(int n) {
           bool padded = false;
           int bytes = 520;
           if (!padded) bytes = 512;
           if (padded) k<<<1, 128, bytes>>>(n, 0); else plain<<<1, 128, bytes>>>(n);
         })");
  EXPECT_FALSE(only().dynamicSharedBytes.is(512));
  EXPECT_TRUE(only("plain").dynamicSharedBytes.is(512));
}

TEST_F(Launches, TakesAnExportedLauncherForAnyArguments) {
  run(R"(__global__ void inner(int n) {}
         void exported(int n) { k<<<1, 64>>>(n, 0); }
         static void hidden(int n) { inner<<<1, 64>>>(n); }
         void warm_up() { exported(1); hidden(1); })");
  ASSERT_EQ(byKernel["k"].size(), 2U);
  EXPECT_FALSE(byKernel["k"][1].arguments[0].value.isConstant());
  EXPECT_FALSE(byKernel["k"][1].isHypothetical);
  EXPECT_TRUE(only("inner").arguments[0].value.is(1));
}

TEST_F(Launches, TakesAPublicMethodForAnyArguments) {
  run(R"(__global__ void inner(int n) {}
         class Filter { void step(int n); public: void apply(int n); void warm_up(); };
         void Filter::apply(int n) { k<<<1, 64>>>(n, 0); }
         void Filter::step(int n) { inner<<<1, 64>>>(n); }
         void Filter::warm_up() { apply(1); step(1); })");
  ASSERT_EQ(byKernel["k"].size(), 2U);
  EXPECT_FALSE(byKernel["k"][1].arguments[0].value.isConstant());
  EXPECT_TRUE(only("inner").arguments[0].value.is(1));
}

TEST_F(Launches, OtherArgumentsAreHypotheticalInAProgram) {
  run(R"(void exported(int n) { k<<<1, 64>>>(n, 0); }
         int main() { exported(1); })");
  ASSERT_EQ(byKernel["k"].size(), 2U);
  EXPECT_FALSE(byKernel["k"][0].isHypothetical);
  EXPECT_TRUE(byKernel["k"][1].isHypothetical);
}

TEST_F(Launches, UnknownCallsLoseOnlyWhatTheyCanWrite) {
  run(R"(struct T; long count(const T *); void tune(int &, const int &);
         void go(const T *t) { int a = 32, b = 64; tune(a, b); k<<<count(t), dim3(a, b)>>>(count(t), 0); })");
  EXPECT_FALSE(only().block[0].isConstant());
  EXPECT_TRUE(only().block[1].is(64));
  EXPECT_EQ(only().grid[0], only().arguments[0].value);
}

TEST_F(Launches, AssemblyLosesOnlyItsOutputs) {
  run(R"(__host__ __device__ int twice(int x) { asm("add.s32 %0, %0, %0;" : "+r"(x)); return x; }
         void go() { int a = 32, b = 64; a = twice(a); k<<<1, dim3(a, b)>>>(0, 0); })");
  EXPECT_FALSE(only().block[0].isConstant());
  EXPECT_TRUE(only().block[1].is(64));
}

TEST_F(Launches, MergesEqualTuplesAndDropsDeadOnes) {
  run(R"(void a(int n) { k<<<n, 64>>>(n, 0); }
         void b(int m) { k<<<m, 64>>>(m, 0); if (m > 8 && m < 4) k<<<1, 32>>>(0, 0); })");
  EXPECT_TRUE(only().block[0].is(64));
}

TEST_F(Launches, SeesALaunchThatOnlyTheHostPassHas) {
  run(R"(struct Launcher {
           dim3 grid, block; size_t bytes;
           template <class K, class... A> __host__ __device__ void start(K kernel, const A &...all) const {
         #ifndef __CUDA_ARCH__
             kernel<<<grid, block, bytes>>>(all...);
         #endif
           }
         };
         void go(int *p) { Launcher{7, 96, 512}.start(k, 40, p); })");
  EXPECT_TRUE(only().grid[0].is(7));
  EXPECT_TRUE(only().block[0].is(96));
  EXPECT_TRUE(only().dynamicSharedBytes.is(512));
  EXPECT_TRUE(only().arguments[0].value.is(40));
}

TEST_F(Launches, BoundsOnlyTheMachineCountsThatSizeTheGrid) {
  run(R"(struct Info { int processors, bytes; }; const Info &info();
         void go() { k<<<2 * info().processors, 32, info().bytes>>>(0, 0); })");
  EXPECT_EQ(only().grid[0].range().hi, 512);
  EXPECT_GT(only().dynamicSharedBytes.range().hi, 1 << 20);
}

TEST_F(Launches, ASpentBudgetKeepsTheConstantsThatAllCallsShare) {
  run(R"(static void inner(int n, int t) { k<<<1, t>>>(n, 0); }
         void go() { inner(5, 64); inner(5, 128); })",
      1e-6);
  EXPECT_TRUE(only().arguments[0].value.is(5));
}

TEST_F(Launches, ASpentBudgetLosesFactsButNoLaunch) {
  run(R"(static void inner(int t) { k<<<1, t>>>(0, 0); }
         void go() { inner(64); inner(128); })",
      1e-6);
  EXPECT_TRUE(only().block[0].has(smt::kApproximate));
  EXPECT_TRUE(widths().contains(128));
}

TEST_F(Launches, TwoNullObjectsDoNotHoldOneBuffer) {
  run(R"(struct Array { int *data() const; };
    __global__ void absent(int *, int *) {}
    __global__ void twice(int *, int *) {}
    template <auto kernel> static void go(const Array *a, const Array *b) { kernel<<<1, 1>>>(a->data(), b->data()); }
    void f(const Array &one) { go<absent>(nullptr, nullptr); go<twice>(&one, &one); })");
  const auto isOneBuffer = [&](const char *kernel) {
    const auto &arguments = byKernel[kernel].at(0).arguments;
    return arguments.at(0).buffer != 0 && arguments.at(0).buffer == arguments.at(1).buffer;
  };
  EXPECT_FALSE(isOneBuffer("absent"));
  EXPECT_TRUE(isOneBuffer("twice"));
}

} // namespace
} // namespace warpcheck::frontend
