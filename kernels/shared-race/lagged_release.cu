// arch: sm_90a
// why: A wgmma is in flight at every release, but the stage that each warp's first lane releases is the one that wait_group 1 has just retired.
#include "../hopper.cuh"

constexpr int kStages = 3, kM = 128, kN = 64, kK = 64, kConsumerWarps = 8;
struct Storage { __half a[kStages][kM * kK], b[kStages][kN * kK]; uint64_t full[kStages], empty[kStages]; };
struct Cursor {
  int stage, phase;
  __device__ void advance() { if (++stage == kStages) stage = 0, phase ^= 1; }
};

// Warpgroup 0 loads; warpgroups 1 and 2 share the tile of B and take 64 rows of A each.
__global__ void __launch_bounds__(384)
cooperative_gemm(float* c, const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map, int n, int k_tiles) {
  extern __shared__ __align__(1024) unsigned char raw[];
  Storage& smem = *reinterpret_cast<Storage*>(raw);
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) mbar_init(&smem.full[s], 1), mbar_init(&smem.empty[s], kConsumerWarps);
    fence_proxy_async();
  }
  __syncthreads();
  const int group = threadIdx.x / 128;
  if (group == 0) {
    if (threadIdx.x != 0) return;
    Cursor write{0, 1};
    for (int t = 0; t < k_tiles; ++t, write.advance()) {
      mbar_wait(&smem.empty[write.stage], write.phase);
      mbar_arrive_expect_tx(&smem.full[write.stage], sizeof smem.a[0] + sizeof smem.b[0]);
      tma_load(smem.a[write.stage], &a_map, t * kK, blockIdx.y * kM, &smem.full[write.stage]);
      tma_load(smem.b[write.stage], &b_map, t * kK, blockIdx.x * kN, &smem.full[write.stage]);
    }
  } else {
    Cursor read{0, 0}, release{0, 0};
    float acc[32] = {};
    pin(acc);
    for (int t = 0; t < k_tiles; ++t, read.advance()) {
      mbar_wait(&smem.full[read.stage], read.phase);
      wgmma_fence();
      wgmma_tile(acc, smem.a[read.stage] + (group - 1) * 64 * kK, smem.b[read.stage]);
      wgmma_commit();
      wgmma_wait<1>();
      if (t == 0) continue;
      __syncwarp();
      if (threadIdx.x % 32 == 0) mbar_arrive(&smem.empty[release.stage]);
      release.advance();
    }
    wgmma_wait<0>();
    pin(acc);
    store_tile(c, n, size_t(blockIdx.y) * kM + (group - 1) * 64, size_t(blockIdx.x) * kN, acc);
  }
}

// m is a multiple of 128; n and k are multiples of 64.
void gemm(float* c, const __half* a, const __half* b, int m, int n, int k) {
  cudaFuncSetAttribute(cooperative_gemm, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Storage));
  cooperative_gemm<<<dim3(n / kN, m / kM), 384, sizeof(Storage)>>>(c, operand_map(a, m, k, kM), operand_map(b, n, k, kN), n, k / kK);
}

int main() {
  const int m = 512, n = 1024, k = 512;
  const std::vector<float> a = small_integers(m * k, 1), b = small_integers(n * k, 2);
  float* c = upload(std::vector<float>(m * n));
  gemm(c, upload_half(a), upload_half(b), m, n, k);
  return check(c, reference_gemm_nt(a, b, m, n, k));
}
