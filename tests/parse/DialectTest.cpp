#include "tests/support/Analyze.h"

#include <gmock/gmock.h>

namespace warpcheck::frontend {
namespace {

using report::Status;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

report::UnitResult analyse(const std::string &source, std::vector<std::string> flags = {}) {
  return tests::analyzeFile({.file = "k.cu", .flags = std::move(flags), .contents = source}, {});
}

/// The rules that a source breaks. It must compile, and all its kernels must be checked.
std::vector<std::string> rulesOf(const std::string &source, std::vector<std::string> flags = {}) {
  const report::UnitResult result = analyse(source, std::move(flags));
  EXPECT_THAT(result.errors, IsEmpty());
  EXPECT_THAT(result.remarks, IsEmpty());
  EXPECT_THAT(result.kernels, Not(IsEmpty()));
  for (const report::KernelVerdict &kernel : result.kernels)
    EXPECT_EQ(kernel.status, Status::Checked) << report::describe(kernel);
  std::vector<std::string> rules;
  rules.reserve(result.findings.size());
  for (const report::Finding &finding : result.findings)
    rules.emplace_back(finding.rule);
  return rules;
}

const std::vector<std::string> kRace{"shared-race"};
const std::vector<std::string> kOverrun{"shared-bounds"};

TEST(SpacedLaunch, GivesItsBlockToTheKernel) {
  const std::string source = R"(
    #define CONFIGURE(block) << <1, block >> >
    template <class T> struct Size { static constexpr int value = sizeof(T); };
    template <class T> int operator<<(Size<T>, int);
    template int operator<< <char>(Size<char>, int);
    template <class T> int operator<<(Size<T>, int) { return 0; }
    template <int N> __global__ void k(int *out) {
      __shared__ int tile[N];
      tile[threadIdx.x] = 1;
      out[threadIdx.x] = tile[threadIdx.x];
    }
    void run(int *out) {
      k<32> << <1, Size<Size<Size<char>> >::value >> > (out);
      k<64> CONFIGURE(BLOCK) (out);
    })";
  EXPECT_THAT(rulesOf(source, {"-DBLOCK=64"}), IsEmpty());
  EXPECT_EQ(rulesOf(source, {"-DBLOCK=65"}), kOverrun);
}

TEST(Repairs, LeavePlacesAsTheyAreWritten) {
  const auto placeFor = [](const std::string &line) {
    const report::UnitResult result = analyse("struct Plan { using Cell = int; };\ntemplate <class P> "
                                              "__global__ void k(int *out) { __shared__ int tile[8];\n" +
                                              line + "\n}\nvoid run(int *out) { k<Plan><<<1, 8>>>(out); }");
    EXPECT_THAT(result.errors, IsEmpty());
    return result.findings.empty() ? report::Location() : result.findings[0].location;
  };
  const report::Location repaired =
      placeFor("  tile[sizeof(P::Cell) + (out > 0) + threadIdx.x] = 1; out[0] = 0;");
  EXPECT_EQ(repaired.line, 3U);
  EXPECT_EQ(repaired, placeFor("  tile[sizeof(int    ) + (1      ) + threadIdx.x] = 1; out[0] = 0;"));
}

TEST(Repairs, OfAComparisonKeepItsOtherUses) {
  const std::string source = R"(
    #define ABOVE(a, b) ((a) > (b))
    template <class T> __device__ bool isSet(T value) { return value > 0; }
    __global__ void k(int *out) {
      __shared__ int tile[4];
      tile[0] = 0;
      if (ABOVE(out, 0) && isSet(out))
        *out = tile[INDEX];
    }
    void run(int *out) { k<<<1, 1>>>(out); })";
  EXPECT_THAT(rulesOf("#define INDEX 4 * (isSet(-1) + ABOVE(1, 2))" + source), IsEmpty());
  EXPECT_EQ(rulesOf("#define INDEX 4 * isSet(1) * ABOVE(2, 1)" + source), kOverrun);
}

TEST(Repairs, FindAStaticMemberThroughAnyObject) {
  const auto racesWith = [](const std::string &flag) {
    return rulesOf("struct Policy { static constexpr bool waits = " + flag + R"(; };
      template <class P> struct Step : P {
        P policy;
        __device__ void wait(const P &given) {
          static_assert(given.waits == this->waits);
          if constexpr (policy.waits) __syncthreads();
        }
      };
      __global__ void k(int *data) {
        __shared__ int tile[64];
        tile[threadIdx.x] = data[threadIdx.x];
        Step<Policy>().wait({});
        data[threadIdx.x] = tile[63 - threadIdx.x];
      }
      void run(int *data) { k<<<1, 64>>>(data); })");
  };
  EXPECT_THAT(racesWith("true"), IsEmpty());
  EXPECT_EQ(racesWith("false"), kRace);
}

TEST(Restrict, MayQualifyThePointee) {
  const std::string source = R"(
    __device__ void put(int __restrict__ tile[], const int __restrict__ *from) { tile[threadIdx.x] = *from; }
    __global__ void k(int *data) { __shared__ int tile[32]; put(tile, data); }
    void run(int *data) { k<<<1, BLOCK>>>(data); })";
  EXPECT_THAT(rulesOf(source, {"-DBLOCK=32"}), IsEmpty());
  EXPECT_EQ(rulesOf(source, {"-DBLOCK=33"}), kOverrun);
}

TEST(Templates, HaveErrorsOnlyOnceInstantiated) {
  const std::string source = R"(
    template <class T> struct Box { __device__ T get() { return absent(); } };
    template <class T> __device__ T wrong(T) { return missing; }
    __global__ void k(int *out) { Box<int> box; *out = USE; })";
  EXPECT_THAT(rulesOf(source, {"-DUSE=1"}), IsEmpty());
  EXPECT_THAT(tests::errorsOf(analyse(source, {"-DUSE=wrong(1)"})), Contains(HasSubstr("'missing'")));
  EXPECT_THAT(tests::errorsOf(analyse(source, {"-DUSE=box.get()"})), Contains(HasSubstr("'absent'")));
}

TEST(InlineAsm, MayLackAnOperandOnlyInADiscardedBranch) {
  const std::string source = R"(
    template <bool Wrong> __global__ void k(int x) {
      if constexpr (Wrong)
        asm volatile("bar.sync %" "1;" :: "r"(x));
    }
    void run() { k<WRONG><<<1, 32>>>(0); })";
  EXPECT_THAT(rulesOf(source, {"-DWRONG=false"}), IsEmpty());
  EXPECT_THAT(tests::errorsOf(analyse(source, {"-DWRONG=true"})),
              Contains(HasSubstr("invalid operand number")));
}

TEST(InlineAsm, PastesText) {
  const std::string source = R"(
    template <int> struct Wait { static constexpr char text[] = TEXT; };
    __global__ void k(int *out) {
      __shared__ int tile[64];
      tile[threadIdx.x] = out[threadIdx.x];
      asm volatile("%0" :: "C"(Wait<0>::text));
      out[threadIdx.x] = tile[63 - threadIdx.x];
    }
    void run(int *out) { k<<<1, 64>>>(out); })";
  EXPECT_THAT(rulesOf("#define TEXT \"bar.sync 0;\"" + source), IsEmpty());
  EXPECT_EQ(rulesOf("#define TEXT \"\"" + source), kRace);
}

TEST(NvAtomics, KeepTheirOrderAndScope) {
  const std::string source = R"(
    __global__ void k(int *flag, int *payload, int *out) {
      if (blockIdx.x == 0) {
        *payload = 42;
        __nv_atomic_store_n(flag, 1, ORDER, SCOPE);
      } else {
        while (__nv_atomic_load_n(flag, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) == 0) {}
        *out = *payload;
      }
    }
    void run(int *flag, int *payload, int *out) { k<<<2, 1>>>(flag, payload, out); })";
  const auto with = [&](const std::string &order, const std::string &scope) {
    return rulesOf(source, {"-DORDER=__NV_ATOMIC_" + order, "-DSCOPE=__NV_THREAD_SCOPE_" + scope});
  };
  EXPECT_THAT(with("RELEASE", "DEVICE"), IsEmpty());
  EXPECT_THAT(with("SEQ_CST", "SYSTEM"), IsEmpty());
  EXPECT_THAT(with("RELAXED", "DEVICE"), Contains("torn-publication"));
  EXPECT_THAT(with("RELEASE", "BLOCK"), Contains("torn-publication"));
}

TEST(NvAtomics, ComputeTheirResults) {
  const std::string source = R"(
    __global__ void k(int *out) {
      __shared__ int next, slots[SLOTS];
      if (threadIdx.x == 0)
        next = 31;
      __syncthreads();
      slots[31 - __nv_atomic_fetch_sub(&next, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK)] = threadIdx.x;
    }
    void run(int *out) { k<<<1, 32>>>(out); })";
  EXPECT_THAT(rulesOf(source, {"-DSLOTS=32"}), IsEmpty());
  EXPECT_EQ(rulesOf(source, {"-DSLOTS=31"}), kOverrun);
}

TEST(RemovedNames, TextureReferences) {
  EXPECT_EQ(rulesOf(R"(
    texture<float> line;
    texture<uchar4, 2, cudaReadModeNormalizedFloat> image;
    surface<void, cudaSurfaceType2D> canvas;
    __device__ float first(texture<float> from) { return tex1Dfetch(from, 0); }
    __global__ void k(float *out) {
      __shared__ float tile[64];
      tile[threadIdx.x] = tex1Dfetch(line, threadIdx.x) + tex2D(image, 0.5f, 1).w + first(line);
      surf2Dwrite(tile[63 - threadIdx.x], canvas, 4 * threadIdx.x, 0);
    }
    void run(float *out, cudaArray *array) {
      image.filterMode = cudaFilterModeLinear;
      cudaBindTexture(0, line, out, 256);
      cudaBindTextureToArray(image, array);
      k<<<1, 64>>>(out);
      cudaUnbindTexture(line);
    })"),
            kRace);
}

TEST(RemovedNames, StayFreeForCodeThatDoesNotMissThem) {
  EXPECT_THAT(rulesOf("__device__ int texture; __global__ void k(int *out) { *out = texture; }"), IsEmpty());
}

TEST(RemovedNames, CubFunctors) {
  EXPECT_THAT(rulesOf(R"(
    #include <cub/warp/warp_reduce.cuh>
    __global__ void k(float *out) {
      __shared__ cub::WarpReduce<float>::TempStorage scratch;
      out[threadIdx.x] = cub::WarpReduce<float>(scratch).Reduce(out[threadIdx.x], cub::Max());
    }
    void run(float *out) { k<<<1, 32>>>(out); })"),
              IsEmpty());
}

TEST(RemovedNames, LimitsAndThrustFunctors) {
  EXPECT_THAT(rulesOf(R"(
    #include <cub/warp/warp_reduce.cuh>
    #include <thrust/functional.h>
    struct Twice : thrust::unary_function<float, float> {
      __device__ result_type operator()(argument_type x) const { return 2 * x; }
    };
    __global__ void k(float *out) {
      out[threadIdx.x] = Twice()(thrust::identity<float>()(cub::FpLimits<float>::Lowest()));
    }
    void run(float *out) { k<<<1, 32>>>(out); })"),
              IsEmpty());
}

TEST(DynamicShared, OneNameMayHaveTwoTypes) {
  EXPECT_EQ(rulesOf(R"(
    template <class T> __device__ T *pool() { extern __shared__ T memory[]; return memory; }
    __global__ void k(float *out) {
      pool<int>()[threadIdx.x] = threadIdx.x;
      out[threadIdx.x] = pool<float>()[63 - threadIdx.x];
    }
    void run(float *out) { k<<<1, 64, 256>>>(out); })"),
            kRace);
}

/// `meet()` is a barrier only if its definition is found.
TEST(ExecutionSpaces, AreMergedAndInferred) {
  const std::string kernel = R"(
    __global__ void k(int *out) {
      __shared__ int tile[64];
      tile[threadIdx.x] = out[threadIdx.x];
      WAIT;
      out[threadIdx.x] = tile[63 - threadIdx.x];
    }
    void run(int *out) { k<<<1, 64>>>(out); }
  )";
  for (const std::string &source : {
           "#define WAIT meet()\nvoid meet();" + kernel + "__device__ void meet() { __syncthreads(); }",
           "#define WAIT meet()\n__device__ void meet();" + kernel + "void meet() { __syncthreads(); }",
           "#define WAIT meet()\n__host__ __device__ void meet(); __device__ void meet() { __syncthreads(); "
           "}" +
               kernel,
           "#define WAIT A().meet()\nstruct A { __device__ void meet(); }; void A::meet() { __syncthreads(); "
           "}" +
               kernel,
           "#define WAIT struct A { void meet() { __syncthreads(); } } a; a.meet()" + kernel,
           "#define WAIT meet<1>()\ntemplate <int> __device__ void meet() {}\n"
           "template <> void meet<1>() { __syncthreads(); } template void meet<2>();" +
               kernel,
           "#define WAIT meet<1>()\ntemplate <int> __host__ __device__ void meet() {}\n"
           "template <> __device__ void meet<1>() { __syncthreads(); }" +
               kernel,
           "#define WAIT __syncthreads()\nstruct A { __device__ A() = default; }; void host() { A a; }" +
               kernel,
       }) {
    SCOPED_TRACE(source);
    EXPECT_THAT(rulesOf(source), IsEmpty());
  }
}

TEST(ExecutionSpaces, AHostFunctionStaysOne) {
  EXPECT_THAT(analyse("int host() { return 1; } __global__ void k(int *out) { *out = host(); }").errors,
              Not(IsEmpty()));
}

TEST(Macros, FromTheCommandLineMayHaveAnyName) {
  EXPECT_EQ(rulesOf(R"(
    __global__ void k(void *out) {
      __shared__ int tile[N];
      *(int *)(out + A) = tile[B * T * count];
    })",
                    {"-DN=8", "-DA=4", "-DB=2", "-DT=2", "-Dcount=2", "-DWidth=1"}),
            kOverrun);
}

TEST(Macros, ALibraryCannotTurnCodeOffForClang) {
  EXPECT_THAT(rulesOf(R"(
    #define CUTLASS_CLANG_CUDA 1
    #if !CUTLASS_CLANG_CUDA
    __global__ void k() {}
    #endif)"),
              IsEmpty());
}

} // namespace
} // namespace warpcheck::frontend
