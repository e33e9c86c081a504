// arch: sm_100a
// why: warp 0 frees the tensor memory as soon as its own rows are out, while the other three warps may still be loading theirs.
#include <cuda/ptx>
#include "../blackwell.cuh"
namespace ptx = cuda::ptx;

constexpr int T = 128, BK = 64;

// scores = q k^T for short head sizes: one stage, several blocks resident per SM.
__global__ __launch_bounds__(128) void tc_scores(const __grid_constant__ CUtensorMap mq, const __grid_constant__ CUtensorMap mk,
                                                 float* scores, int keys, int ksteps) {
  __shared__ __align__(1024) half q[T * BK];
  __shared__ __align__(1024) half k[T * BK];
  __shared__ uint64_t loaded, multiplied;
  __shared__ uint32_t slot;
  const int warp = threadIdx.x / 32;
  if (warp == 0) {
    ptx::tcgen05_alloc(ptx::cta_group_1, &slot, uint32_t(T));
    ptx::tcgen05_relinquish_alloc_permit(ptx::cta_group_1);
  } else if (threadIdx.x == 32) {
    ptx::mbarrier_init(&loaded, 1);
    ptx::mbarrier_init(&multiplied, 1);
    ptx::fence_proxy_async();
  }
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
  const uint32_t tmem = slot;

  if (threadIdx.x == 0)
    for (int i = 0; i < ksteps; ++i) {
      mbar_arrive_expect(&loaded, sizeof q + sizeof k);
      tma_load(q, &mq, i * BK, blockIdx.x * T, &loaded);
      tma_load(k, &mk, i * BK, blockIdx.y * T, &loaded);
      while (!ptx::mbarrier_try_wait_parity(&loaded, i & 1)) {}
      ptx::tcgen05_fence_after_thread_sync();
#pragma unroll
      for (int j = 0; j < BK; j += 16)
        ptx::tcgen05_mma(ptx::kind_f16, ptx::cta_group_1, tmem, tc_desc<128>(q + j), tc_desc<128>(k + j), tc_shape(T, T), i + j > 0);
      ptx::tcgen05_commit(ptx::cta_group_1, &multiplied);
      while (!ptx::mbarrier_try_wait_parity(&multiplied, i & 1)) {}
    }
  __syncwarp();
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();

  float* row = scores + ((size_t)blockIdx.x * T + threadIdx.x) * keys + (size_t)blockIdx.y * T;
  for (int col = 0; col < T; col += 32) {
    uint32_t v[32];
    ptx::tcgen05_ld_32x32b(v, tmem + (warp * 32 << 16) + col);  // expect: async-protocol
    ptx::tcgen05_wait_ld();
    store_row32(row + col, v);
  }
#ifdef FIXED
  ptx::tcgen05_fence_before_thread_sync();
  __syncthreads();
  ptx::tcgen05_fence_after_thread_sync();
#endif
  if (warp == 0) ptx::tcgen05_dealloc(ptx::cta_group_1, tmem, uint32_t(T));  // expect: async-protocol
}

void launch_tc_scores(const half* q, const half* k, float* scores, int queries, int keys, int head, cudaStream_t stream) {
  if (!dim_ok(queries, T) || !dim_ok(keys, T) || !dim_ok(head, BK)) return;
  tc_scores<<<dim3(queries / T, keys / T), 128, 0, stream>>>(half_map(q, queries, head, T, BK, CU_TENSOR_MAP_SWIZZLE_128B),
                                                             half_map(k, keys, head, T, BK, CU_TENSOR_MAP_SWIZZLE_128B),
                                                             scores, keys, head / BK);
}
