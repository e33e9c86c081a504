// arch: sm_90a
// why: The weights are dequantized into shared memory by ordinary stores, and wgmma reads them through the async proxy with only a barrier in between.
#include "../hopper.cuh"

constexpr int kTile = 64;

// y = x * w^T with int8 weights: x comes by TMA, w is converted by the warpgroup itself.
__global__ void __launch_bounds__(128)
w8a16_gemm(float* y, const __grid_constant__ CUtensorMap x_map, const int8_t* w, float scale, int n, int k) {
  __shared__ alignas(1024) __half xs[kTile * kTile];
  __shared__ alignas(1024) __half ws[kTile * kTile];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    mbar_init(&full, 1);
    fence_proxy_async();
  }
  const size_t first_col = size_t(blockIdx.x) * kTile;
  float acc[32] = {};
  for (int t = 0; t < k / kTile; ++t) {
    __syncthreads();
    if (threadIdx.x == 0) {
      mbar_arrive_expect_tx(&full, sizeof xs);
      tma_load(xs, &x_map, t * kTile, blockIdx.y * kTile, &full);
    }
    mbar_wait(&full, t & 1);
    for (int i = threadIdx.x; i < kTile * kTile; i += 128) {
      const int r = i / kTile, c = i % kTile;
      ws[r * kTile + (c ^ r % 8 * 8)] = __float2half(scale * w[(first_col + r) * k + size_t(t) * kTile + c]);  // expect: async-protocol
    }
#ifdef FIXED
    fence_proxy_async();
#endif
    __syncthreads();
    pin(acc);
    wgmma_fence();
    wgmma_tile(acc, xs, ws);  // expect: async-protocol
    wgmma_commit();
    wgmma_wait<0>();
    pin(acc);
  }
  store_tile(y, n, size_t(blockIdx.y) * kTile, first_col, acc);
}

// m, n and k are multiples of 64.
void quantized_linear(float* y, const __half* x, const int8_t* w, float scale, int m, int n, int k) {
  w8a16_gemm<<<dim3(n / kTile, m / kTile), 128>>>(y, operand_map(x, m, k, kTile), w, scale, n, k);
}

int main() {
  const int m = 256, n = 384, k = 512;
  const std::vector<float> x = small_integers(m * k, 1), w = small_integers(n * k, 2);
  std::vector<float> want = reference_gemm_nt(x, w, m, n, k);
  for (float& v : want) v *= 0.5f;
  float* y = upload(std::vector<float>(m * n));
  quantized_linear(y, upload_half(x), upload(std::vector<int8_t>(w.begin(), w.end())), 0.5f, m, n, k);
  return check(y, want);
}
