// arch: sm_100a
// why: the epilogue hands the accumulator back before tcgen05.wait::ld, so a later tile's mma can overwrite tensor memory that is still being loaded.
#include "../blackwell.cuh"

constexpr int BM = 128, BN = 64, BK = 64, STAGES = 4;
struct Smem {
  half a[STAGES][BM * BK], b[STAGES][BN * BK];
  uint64_t full[STAGES], empty[STAGES], acc_full[2], acc_empty[2];
  uint32_t tmem;
};

// Warps 0-3: epilogue. Warp 4: loads. Warp 5: products, into two alternating accumulators.
__global__ __launch_bounds__(192) void tc_gemm_persistent(const __grid_constant__ CUtensorMap ma,
                                                          const __grid_constant__ CUtensorMap mb, float* c, int M, int N, int K) {
  extern __shared__ __align__(1024) unsigned char raw[];
  Smem& s = *reinterpret_cast<Smem*>(raw);
  const int warp = threadIdx.x / 32, tiles_n = N / BN, tiles = M / BM * tiles_n;
  if (warp == 5) { tc_alloc<1>(&s.tmem, 2 * BN); tc_relinquish<1>(); }
  if (threadIdx.x == 0) {
    for (int i = 0; i < STAGES; ++i) { mbar_init(&s.full[i], 1); mbar_init(&s.empty[i], 1); }
    for (int i = 0; i < 2; ++i) { mbar_init(&s.acc_full[i], 1); mbar_init(&s.acc_empty[i], 128); }
    fence_init();
  }
  tc_before_sync();
  __syncthreads();
  tc_after_sync();
  const uint32_t tmem = s.tmem;

  Ring<STAGES> r;
  Ring<2> acc;
  if (threadIdx.x == 128) {
    for (int t = blockIdx.x; t < tiles; t += gridDim.x)
      for (int k = 0; k < K; k += BK, r.next()) {
        mbar_wait(&s.empty[r.stage], r.phase ^ 1);
        mbar_arrive_expect(&s.full[r.stage], sizeof s.a[0] + sizeof s.b[0]);
        tma_load(s.a[r.stage], &ma, k, t / tiles_n * BM, &s.full[r.stage]);
        tma_load(s.b[r.stage], &mb, k, t % tiles_n * BN, &s.full[r.stage]);
      }
    for (int i = 0; i < STAGES; ++i, r.next()) mbar_wait(&s.empty[r.stage], r.phase ^ 1);
  } else if (threadIdx.x == 160) {
    for (int t = blockIdx.x; t < tiles; t += gridDim.x, acc.next()) {
      mbar_wait(&s.acc_empty[acc.stage], acc.phase ^ 1);
      for (int k = 0; k < K; k += BK, r.next()) {
        mbar_wait(&s.full[r.stage], r.phase);
        tc_after_sync();
#pragma unroll
        for (int j = 0; j < BK; j += 16)
          tc_mma<1>(tmem + acc.stage * BN, tc_desc<128>(s.a[r.stage] + j), tc_desc<128>(s.b[r.stage] + j), tc_shape(BM, BN), k + j);  // expect: async-protocol
        tc_commit(&s.empty[r.stage]);
      }
      tc_commit(&s.acc_full[acc.stage]);
    }
  } else if (warp < 4) {
    for (int t = blockIdx.x; t < tiles; t += gridDim.x, acc.next()) {
      mbar_wait(&s.acc_full[acc.stage], acc.phase);
      __syncwarp();
      tc_after_sync();
      uint32_t lo[32], hi[32];
      const uint32_t from = tmem + (warp * 32 << 16) + acc.stage * BN;
      tc_ld(lo, from);       // expect: async-protocol
      tc_ld(hi, from + 32);  // expect: async-protocol
#ifdef FIXED
      tc_wait_ld();
      tc_before_sync();
      mbar_arrive(&s.acc_empty[acc.stage]);
#else
      tc_before_sync();
      mbar_arrive(&s.acc_empty[acc.stage]);
      tc_wait_ld();
#endif
      float* row = c + ((size_t)(t / tiles_n) * BM + threadIdx.x) * N + (size_t)(t % tiles_n) * BN;
      store_row32(row, lo);
      store_row32(row + 32, hi);
    }
  }
  __syncwarp();
  tc_before_sync();
  __syncthreads();
  if (warp == 5) { tc_after_sync(); tc_dealloc<1>(tmem, 2 * BN); }
}

void launch_tc_gemm_persistent(const half* a, const half* b, float* c, int M, int N, int K, cudaStream_t stream) {
  if (!dim_ok(M, BM) || !dim_ok(N, BN) || !dim_ok(K, BK)) return;
  CUtensorMap ma = half_map(a, M, K, BM, BK, CU_TENSOR_MAP_SWIZZLE_128B);
  CUtensorMap mb = half_map(b, N, K, BN, BK, CU_TENSOR_MAP_SWIZZLE_128B);
  cudaFuncSetAttribute(tc_gemm_persistent, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Smem));
  tc_gemm_persistent<<<148, 192, sizeof(Smem), stream>>>(ma, mb, c, M, N, K);
}
