// Everything here compiles with `nvcc -arch=sm_90 -extended-lambda -rdc=true`, and much of it not with plain Clang.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_fp16.h>

#ifndef __NVCC__
#error "kernels behind __NVCC__ would go unseen"
#endif
#if __CUDACC_VER_MAJOR__ < 11 || !defined(__CUDACC_EXTENDED_LAMBDA__)
#error "version checks would take the path for old compilers"
#endif

__managed__ int launches;

__global__ void constructedShared(float *out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  if (threadIdx.x == 0)
    init(&ready, blockDim.x);
  __syncthreads();
  [] { ready.arrive_and_wait(); }();
  out[0] = launches;
}

template <cuda::thread_scope Scope, class T> __global__ void dependentShared(T *out) {
  __shared__ cuda::barrier<Scope> ready[2];
  __shared__ alignas(16) T tile[64];
  extern __shared__ T rest[];
  out[0] = tile[0] + rest[0];
}
template __global__ void dependentShared<cuda::thread_scope_block>(float *);

struct Tile {
  template <int N> static __device__ int get(int x) { return N + x; }
};
template <class T> __global__ void noTemplateKeyword(T tile, int *out) {
  out[0] = T::get<3>(1);
  out[1] = tile.get<4>(2);
}
template __global__ void noTemplateKeyword(Tile, int *);

#define READ_REGISTER(name, to) asm volatile("mov.u32 %0, %" #name ";" : "=r"(to))
__global__ void barePercent(unsigned *out) {
  asm("mov.u32 %0, %laneid;" : "=r"(out[0]));
  asm("mov.u32 %0, %%laneid;" : "=r"(out[1]));
  READ_REGISTER(smid, out[2]);
  __asm__ __volatile__("{ .reg .pred %p; setp.ne.u32 %p, %0, 0; }" ::"r"(out[3]));
}

__global__ void noCommas(int *out) {
  asm("add.s32 %0, %1, %2;" : "=r"(out[0]) : "r"(out[1]) "r"(max(out[2], 1)));
}

__global__ void listToPair(half2 *out, half x) { out[0] = {x, x}; }

__global__ void intrinsics(float *out, const int4 *in, unsigned long *wide) {
  __stcs(out, 1.0);
  __stcg(reinterpret_cast<int4 *>(out), __ldlu(in));
  __stwb(wide, __ldca(wide) + __ldcg(wide) + __ldcv(wide));
  out[1] = __reduce_add_sync(~0u, -1);
}

__global__ void __cluster_dims__(2, 1, 1) __maxnreg__(64) clustered(const __grid_constant__ int n, int *out) {
  int narrowed[] = {threadIdx.x};
#pragma unroll 0
  for (int i = 0; i < n; ++i)
    out[i] = cooperative_groups::this_cluster().block_rank() + narrowed[0];
}

__global__ void bytes(void *base, const void *source, int offset) {
  *static_cast<float *>(base + offset + 4) = *static_cast<const float *>(source - 8);
  base += offset * 2;
  *static_cast<long *>(base) = 1;
}

__global__ void strayUnroll(int *out) {
#pragma unroll
  int first = out[0];
#pragma unroll
  if (first)
    out[1] = first;
}

__global__ void heap(int **blocks) {
  blocks[0] = new int[4];
  delete[] blocks[1];
}

__global__ void parent(unsigned *out) { barePercent<<<1, 32>>>(out); }

struct Plan {
  using Cell = float;
};
template <class T> __device__ T *carve(char *pool) { return reinterpret_cast<T *>(pool); }
template <class P> __global__ void noTypename(char *pool) {
  *carve<P::Cell>(pool) = P::Cell(sizeof(P::Cell) + alignof(P::Cell));
}
template __global__ void noTypename<Plan>(char *);

template <bool Hinted> __global__ void discardedAsm(int *out) {
  if constexpr (Hinted)
    asm("add.s32 %0, %1, %2;" : "=r"(out[0]) : "r"(out[1]));
  else
    asm("mov.s32 %0, %1;" : "=r"(out[0]) : "r"(out[1]));
}
template __global__ void discardedAsm<false>(int *);

__global__ void pastedText(int *out) {
  static constexpr char kOperation[] = "add";
  asm("%1.s32 %0, %0, 1;" : "+r"(out[0]) : "C"(kOperation));
}

__global__ void pointerAndZero(int *out, int *more) {
  if (more > 0 && 0 < out && more >= NULL && out != false)
    *out = *more;
}

__global__ void atomics(int *flag, float *sum, int4 *wide) {
  __nv_atomic_add(sum, 1, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_store_n(flag, __nv_atomic_load_n(flag + 1, __NV_ATOMIC_ACQUIRE), __NV_ATOMIC_RELEASE);
  atomicCAS(wide, atomicExch_block(wide + 1, int4{}), int4{});
}

struct alignas(2) Loose {
  alignas(1) int value;
};
__global__ void looseAttributes(Loose *out) {
  __device__ __shared__ int last;
  const auto thread = threadIdx;
#pragma unroll
#pragma unroll
  for (int i = 0; i < 2; ++i)
    switch (out[i].value) {
    case 0: int twice = 2 * thread.x; out[i].value = twice; break;
    case 1: out[i].value = last;
    }
}

template <int Width> __global__ void spacedLaunch(int *out) { out[threadIdx.x] = Width; }
void launchSpaced(int *out) {
  spacedLaunch<1> << <1, (64 >> 1) >> > (out);
  spacedLaunch<2><<<1, 32>> >(out);
}

__noinline__ __device__ int notInlined() { return 1; }

int host(float x, size_t n) {
  printf("%f\n", rsqrtf(x) + rsqrt(2.0));
  assert(isfinite(x));
  return min(1, 2) + max(n, n) + min(x, 1.0f) + umin(1, 2);
}

// cuRAND's headers make a macro of this name, and nvcc does not read them unasked.
#ifdef THREAD_NUM
#error "a default under #ifndef would be lost"
#endif
#include <curand_kernel.h>
static_assert(THREAD_NUM > 0 && sizeof(curandStateMtgp32) > 0);
