// arch: sm_90a
// why: The consumers hand the stage back once their wgmma is committed, not once it has finished, so the producer refills tiles that are still being read.
#include "../hopper.cuh"

constexpr int kStages = 2, kTile = 64, kConsumers = 128;

__global__ void __launch_bounds__(kConsumers + 32)
gemm_nt(float* c, const __grid_constant__ CUtensorMap a_map, const __grid_constant__ CUtensorMap b_map, int n, int k_tiles) {
  __shared__ alignas(1024) __half a[kStages][kTile * kTile];
  __shared__ alignas(1024) __half b[kStages][kTile * kTile];
  __shared__ uint64_t full[kStages], empty[kStages];
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) mbar_init(&full[s], 1), mbar_init(&empty[s], kConsumers);
    fence_proxy_async();
  }
  __syncthreads();
  if (threadIdx.x == kConsumers) {
    for (int t = 0; t < k_tiles; ++t) {
      const int s = t % kStages;
      mbar_wait(&empty[s], (t / kStages & 1) ^ 1);
      mbar_arrive_expect_tx(&full[s], sizeof a[s] + sizeof b[s]);
      tma_load(a[s], &a_map, t * kTile, blockIdx.y * kTile, &full[s]);  // expect: shared-race
      tma_load(b[s], &b_map, t * kTile, blockIdx.x * kTile, &full[s]);  // expect: shared-race
    }
  } else if (threadIdx.x < kConsumers) {
    float acc[32] = {};
    for (int t = 0; t < k_tiles; ++t) {
      const int s = t % kStages;
      mbar_wait(&full[s], t / kStages & 1);
      pin(acc);
      wgmma_fence();
      wgmma_tile(acc, a[s], b[s]);  // expect: shared-race
      wgmma_commit();
#ifdef FIXED
      wgmma_wait<0>();
      mbar_arrive(&empty[s]);
#else
      mbar_arrive(&empty[s]);  // expect: shared-race
      wgmma_wait<0>();
#endif
      pin(acc);
    }
    store_tile(c, n, size_t(blockIdx.y) * kTile, size_t(blockIdx.x) * kTile, acc);
  }
}

// m, n and k are multiples of 64.
void gemm(float* c, const __half* a, const __half* b, int m, int n, int k) {
  gemm_nt<<<dim3(n / kTile, m / kTile), kConsumers + 32>>>(c, operand_map(a, m, k, kTile), operand_map(b, n, k, kTile), n, k / kTile);
}

int main() {
  const int m = 512, n = 1024, k = 512;
  const std::vector<float> a = small_integers(m * k, 1), b = small_integers(n * k, 2);
  float* c = upload(std::vector<float>(m * n));
  gemm(c, upload_half(a), upload_half(b), m, n, k);
  return check(c, reference_gemm_nt(a, b, m, n, k));
}
