// arch: sm_100a
// why: the odd block never waits for its own loads and the single accumulator is handed back before the results are stored, but the leader's barrier counts both blocks' bytes and every warp of the pair releases only after wait::ld.
#include "../blackwell.cuh"

constexpr int BM = 128, BN = 64, D = 64, STAGES = 2;

// y[M][BN] = x[M][D] * w[BN][D]^T. The weights stay resident, half in each block; the pair walks over 2*BM rows at a time.
__global__ __cluster_dims__(2, 1, 1) __launch_bounds__(192) void tc_pair_projection(
    const __grid_constant__ CUtensorMap mx, const __grid_constant__ CUtensorMap mw, float* y, int M) {
  __shared__ __align__(1024) half x[STAGES][BM * D];
  __shared__ __align__(1024) half w[BN / 2 * D];
  __shared__ uint64_t w_full, full[STAGES], empty[STAGES], acc_full, acc_empty;
  __shared__ uint32_t slot;
  const uint32_t warp = threadIdx.x / 32, rank = cluster_rank();
  const int first = blockIdx.x / 2, pairs = gridDim.x / 2, tiles = M / (2 * BM);
  if (threadIdx.x == 0) {
    for (int i = 0; i < STAGES; ++i) { mbar_init(&full[i], 1); mbar_init(&empty[i], 1); }
    mbar_init(&w_full, 1);
    mbar_init(&acc_full, 1);
    mbar_init(&acc_empty, 2 * 4);
    fence_init();
  }
  cluster_sync();
  if (warp == 4) { __syncwarp(); tc_alloc<2>(&slot, BN); tc_relinquish<2>(); }
  tc_before_sync();
  cluster_sync();
  tc_after_sync();
  const uint32_t tmem = slot;

  Ring<STAGES> r;
  uint32_t turn = 0;
  if (threadIdx.x == 128) {
    if (rank == 0) mbar_arrive_expect(&w_full, 2 * sizeof w);
    tma_load_pair(w, &mw, 0, rank * (BN / 2), &w_full);
    for (int t = first; t < tiles; t += pairs, r.next()) {
      mbar_wait_cluster(&empty[r.stage], r.phase ^ 1);
      if (rank == 0) mbar_arrive_expect(&full[r.stage], 2 * sizeof x[0]);
      tma_load_pair(x[r.stage], &mx, 0, (2 * t + rank) * BM, &full[r.stage]);
    }
    for (int i = 0; i < STAGES; ++i, r.next()) mbar_wait_cluster(&empty[r.stage], r.phase ^ 1);
  } else if (threadIdx.x == 160 && rank == 0) {
    mbar_wait_cluster(&w_full, 0);
    for (int t = first; t < tiles; t += pairs, r.next(), turn ^= 1) {
      mbar_wait_cluster(&acc_empty, turn ^ 1);
      mbar_wait_cluster(&full[r.stage], r.phase);
      tc_after_sync();
#pragma unroll
      for (int j = 0; j < D; j += 16) tc_mma<2>(tmem, tc_desc<128>(x[r.stage] + j), tc_desc<128>(w + j), tc_shape(2 * BM, BN), j);
      tc_commit_pair(&empty[r.stage]);
      tc_commit_pair(&acc_full);
    }
  } else if (warp < 4) {
    for (int t = first; t < tiles; t += pairs, turn ^= 1) {
      mbar_wait_cluster(&acc_full, turn);
      __syncwarp();
      tc_after_sync();
      uint32_t lo[32], hi[32];
      tc_ld(lo, tmem + (warp * 32 << 16));
      tc_ld(hi, tmem + (warp * 32 << 16) + 32);
      tc_wait_ld();
      tc_before_sync();
      __syncwarp();
      if (threadIdx.x % 32 == 0) mbar_arrive_rank(&acc_empty, 0);
      float* row = y + (((size_t)t * 2 + rank) * BM + threadIdx.x) * BN;
      store_row32(row, lo);
      store_row32(row + 32, hi);
    }
  }
  tc_before_sync();
  cluster_sync();
  if (warp == 4) { __syncwarp(); tc_after_sync(); tc_dealloc<2>(tmem, BN); }
  cluster_sync();
}

void launch_tc_pair_projection(const half* x, const half* w, float* y, int M, cudaStream_t stream) {
  if (!dim_ok(M, 2 * BM)) return;
  tc_pair_projection<<<148, 192, 0, stream>>>(half_map(x, M, D, BM, D, CU_TENSOR_MAP_SWIZZLE_128B),
                                              half_map(w, BN, D, BN / 2, D, CU_TENSOR_MAP_SWIZZLE_128B), y, M);
}
