// arch: sm_100a
// why: both blocks' loads complete on the leader's mbarrier, but the leader expects only one block's bytes.
// needs its launch: the boxes are the host's
#include "../blackwell.cuh"

constexpr int BM = 128, BN = 128, BK = 64, STAGES = 4;  // a pair computes 2*BM x BN; each block holds half of B
struct Stage { half a[BM * BK], b[BN / 2 * BK]; };
struct Smem {
  Stage ring[STAGES];
  uint64_t full[STAGES], empty[STAGES], done;
  uint32_t tmem;
};
struct Params { CUtensorMap a, b; float* c; int n, k; };
#ifdef FIXED
constexpr uint32_t STAGE_TX = 2 * sizeof(Stage);
#else
constexpr uint32_t STAGE_TX = sizeof(Stage);
#endif

__global__ __cluster_dims__(2, 1, 1) __launch_bounds__(192) void tc_pair_gemm(const __grid_constant__ Params p) {
  extern __shared__ __align__(1024) unsigned char raw[];
  Smem& s = *reinterpret_cast<Smem*>(raw);
  const uint32_t warp = threadIdx.x / 32, rank = cluster_rank();
  if (threadIdx.x == 0) {
    for (int i = 0; i < STAGES; ++i) { mbar_init(&s.full[i], 1); mbar_init(&s.empty[i], 1); }
    mbar_init(&s.done, 1);
    fence_init();
  }
  cluster_sync();
  if (warp == 5) { __syncwarp(); tc_alloc<2>(&s.tmem, BN); tc_relinquish<2>(); }
  tc_before_sync();
  cluster_sync();
  tc_after_sync();
  const uint32_t tmem = s.tmem;

  Ring<STAGES> r;
  if (threadIdx.x == 128) {
    for (int k = 0; k < p.k; k += BK, r.next()) {
      mbar_wait_cluster(&s.empty[r.stage], r.phase ^ 1);
      if (rank == 0) mbar_arrive_expect(&s.full[r.stage], STAGE_TX);  // expect: async-protocol
      tma_load_pair(s.ring[r.stage].a, &p.a, k, blockIdx.x * BM, &s.full[r.stage]);  // expect: async-protocol
      tma_load_pair(s.ring[r.stage].b, &p.b, k, blockIdx.y * BN + rank * (BN / 2), &s.full[r.stage]);
    }
    for (int i = 0; i < STAGES; ++i, r.next()) mbar_wait_cluster(&s.empty[r.stage], r.phase ^ 1);
  } else if (threadIdx.x == 160 && rank == 0) {
    for (int k = 0; k < p.k; k += BK, r.next()) {
      mbar_wait_cluster(&s.full[r.stage], r.phase);  // expect: async-protocol
      tc_after_sync();
#pragma unroll
      for (int j = 0; j < BK; j += 16)
        tc_mma<2>(tmem, tc_desc<128>(s.ring[r.stage].a + j), tc_desc<128>(s.ring[r.stage].b + j), tc_shape(2 * BM, BN), k + j);
      tc_commit_pair(&s.empty[r.stage]);
    }
    tc_commit_pair(&s.done);
  } else if (warp < 4) {
    mbar_wait_cluster(&s.done, 0);
    __syncwarp();
    tc_after_sync();
    float* row = p.c + ((size_t)blockIdx.x * BM + threadIdx.x) * p.n + (size_t)blockIdx.y * BN;
    for (int col = 0; col < BN; col += 32) {
      uint32_t v[32];
      tc_ld(v, tmem + (warp * 32 << 16) + col);
      tc_wait_ld();
      store_row32(row + col, v);
    }
  }
  tc_before_sync();
  cluster_sync();
  if (warp == 5) { __syncwarp(); tc_after_sync(); tc_dealloc<2>(tmem, BN); }
  cluster_sync();
}

void launch_tc_pair_gemm(const half* a, const half* b, float* c, int M, int N, int K, cudaStream_t stream) {
  if (!dim_ok(M, 2 * BM) || !dim_ok(N, BN) || !dim_ok(K, BK)) return;
  Params p{half_map(a, M, K, BM, BK, CU_TENSOR_MAP_SWIZZLE_128B), half_map(b, N, K, BN / 2, BK, CU_TENSOR_MAP_SWIZZLE_128B), c, N, K};
  cudaFuncSetAttribute(tc_pair_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Smem));
  tc_pair_gemm<<<dim3(M / BM, N / BN), 192, sizeof(Smem), stream>>>(p);
}
