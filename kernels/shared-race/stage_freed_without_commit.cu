// arch: sm_100a
// why: the issuing thread frees a stage with a plain arrive instead of tcgen05.commit, so the next load can overwrite operands that the mma is still reading.
#include "../blackwell.cuh"

constexpr int BM = 128, BN = 64, BK = 32, STAGES = 3;

// Maps in device memory, encoded elsewhere (halves, 64-byte swizzle): maps[2e] is expert e's tokens (box BM x BK),
// maps[2e + 1] its weights (box BN x BK).
__global__ __launch_bounds__(128) void tc_expert_gemm(const CUtensorMap* maps, float* out, int M, int N, int ksteps) {
  __shared__ __align__(1024) half sa[STAGES][BM * BK];
  __shared__ __align__(1024) half sb[STAGES][BN * BK];
  __shared__ uint64_t full[STAGES], empty[STAGES], done;
  __shared__ uint32_t slot;
  const int warp = threadIdx.x / 32;
  if (warp == 2) { tc_alloc<1>(&slot, BN); tc_relinquish<1>(); }
  if (threadIdx.x == 0) {
    for (int i = 0; i < STAGES; ++i) { mbar_init(&full[i], 1); mbar_init(&empty[i], 1); }
    mbar_init(&done, 1);
    fence_init();
  }
  tc_before_sync();
  __syncthreads();
  tc_after_sync();
  const uint32_t tmem = slot;

  if (threadIdx.x == 0) {
    const CUtensorMap* mine = maps + (size_t)blockIdx.z * 2;
    acquire_map(mine);
    acquire_map(mine + 1);
    for (int k = 0; k < ksteps + STAGES; ++k) {  // the last STAGES rounds only drain the ring
      const int st = k % STAGES;
      if (k >= STAGES) mbar_wait(&empty[st], (k / STAGES - 1) & 1);
      if (k >= ksteps) continue;
      mbar_arrive_expect(&full[st], sizeof sa[0] + sizeof sb[0]);
      tma_load(sa[st], mine, k * BK, blockIdx.x * BM, &full[st]);      // expect: shared-race
      tma_load(sb[st], mine + 1, k * BK, blockIdx.y * BN, &full[st]);  // expect: shared-race
    }
  } else if (threadIdx.x == 32) {
    for (int k = 0; k < ksteps; ++k) {
      const int st = k % STAGES;
      mbar_wait(&full[st], k / STAGES & 1);
      tc_after_sync();
      const uint64_t a = tc_desc<64>(sa[st]), b = tc_desc<64>(sb[st]);
      tc_mma<1>(tmem, a, b, tc_shape(BM, BN), k > 0);      // expect: shared-race
      tc_mma<1>(tmem, a + 2, b + 2, tc_shape(BM, BN), 1);  // expect: shared-race
#ifdef FIXED
      tc_commit(&empty[st]);
#else
      mbar_arrive(&empty[st]);
#endif
    }
    tc_commit(&done);
  }
  mbar_wait(&done, 0);
  __syncwarp();
  tc_after_sync();

  float* row = out + ((size_t)blockIdx.z * M + (size_t)blockIdx.x * BM + threadIdx.x) * N + (size_t)blockIdx.y * BN;
  for (int col = 0; col < BN; col += 32) {
    uint32_t v[32];
    tc_ld(v, tmem + (warp * 32 << 16) + col);
    tc_wait_ld();
    store_row32(row + col, v);
  }
  tc_before_sync();
  __syncthreads();
  if (warp == 2) { tc_after_sync(); tc_dealloc<1>(tmem, BN); }
}

void launch_tc_expert_gemm(const CUtensorMap* device_maps, float* out, int experts, int M, int N, int K, cudaStream_t stream) {
  if (experts < 1 || experts > 1024 || !dim_ok(M, BM) || !dim_ok(N, BN) || !dim_ok(K, BK)) return;
  tc_expert_gemm<<<dim3(M / BM, N / BN, experts), 128, 0, stream>>>(device_maps, out, M, N, K / BK);
}
