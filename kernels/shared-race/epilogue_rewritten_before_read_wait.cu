// arch: sm_90a
// why: The epilogue sends the tile out in strips through one buffer, and rewrites it while the TMA store of the strip before may still be reading it.
#include "../hopper.cuh"

constexpr int kTile = 64, kStrip = 16;

// c = relu(a * b^T) for an inner dimension of 64.
__global__ void __launch_bounds__(128) project_relu(const __grid_constant__ CUtensorMap c_map, const __grid_constant__ CUtensorMap a_map,
                                                    const __grid_constant__ CUtensorMap b_map) {
  __shared__ alignas(1024) __half a[kTile * kTile];
  __shared__ alignas(1024) __half b[kTile * kTile];
  __shared__ alignas(128) float staging[kTile][kStrip];
  __shared__ uint64_t full;
  const int row = blockIdx.y * kTile, col = blockIdx.x * kTile;
  if (threadIdx.x == 0) {
    mbar_init(&full, 1);
    fence_proxy_async();
    mbar_arrive_expect_tx(&full, sizeof a + sizeof b);
    tma_load(a, &a_map, 0, row, &full);
    tma_load(b, &b_map, 0, col, &full);
  }
  __syncthreads();
  mbar_wait(&full, 0);
  float acc[32] = {};
  pin(acc);
  wgmma_fence();
  wgmma_tile(acc, a, b);
  wgmma_commit();
  wgmma_wait<0>();
  pin(acc);
#pragma unroll
  for (int strip = 0; strip < kTile / kStrip; ++strip) {
#pragma unroll
    for (int i = 0; i < 8; ++i) staging[acc_row(i)][acc_col(i)] = fmaxf(acc[strip * 8 + i], 0.f);  // expect: shared-race
    fence_proxy_async();
    __syncthreads();
    if (threadIdx.x == 0) {
      tma_store(&c_map, col + strip * kStrip, row, staging);  // expect: shared-race
      tma_commit();
#ifdef FIXED
      tma_wait_read<0>();
#endif
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) tma_wait_read<0>();
}

// m and n are multiples of 64.
void project(float* c, const __half* a, const __half* b, int m, int n) {
  project_relu<<<dim3(n / kTile, m / kTile), 128>>>(float_map(c, m, n, kTile, kStrip), operand_map(a, m, kTile, kTile), operand_map(b, n, kTile, kTile));
}

int main() {
  const int m = 512, n = 768;
  const std::vector<float> a = small_integers(m * kTile, 1), b = small_integers(n * kTile, 2);
  std::vector<float> want = reference_gemm_nt(a, b, m, n, kTile);
  for (float& v : want) v = std::fmax(v, 0.f);
  float* c = upload(std::vector<float>(m * n));
  project(c, upload_half(a), upload_half(b), m, n);
  return check(c, want);
}
