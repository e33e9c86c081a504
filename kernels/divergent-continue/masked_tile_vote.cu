// arch: sm_80
// why: Every warp votes on the same staged bias values and skips a fully masked tile, but the continue also skips the barrier that keeps the next tile's stores away from those reads.
#include <cuda_runtime.h>
#include <math.h>

// One block per query and one thread per channel: softmax(bias) times V.
template <int KV, int DIM>
__global__ void masked_mix(const float* bias, const float* v, float* out, size_t keys) {
  __shared__ float tile_bias[KV];
  const int t = threadIdx.x, lane = t % 32;
  const size_t query = blockIdx.x;
  float acc = 0.f, norm = 0.f;
  for (size_t k0 = 0; k0 < keys; k0 += KV) {
    if (t < KV) tile_bias[t] = k0 + t < keys ? bias[query * keys + k0 + t] : -INFINITY;  // expect: divergent-continue
    __syncthreads();
    bool masked = true;
    for (int j = lane; j < KV; j += 32) masked &= tile_bias[j] == -INFINITY;  // expect: divergent-continue
    if (__all_sync(0xffffffffu, masked)) {
#ifdef FIXED
      __syncthreads();
#endif
      continue;  // expect: divergent-continue
    }
    for (int j = 0; j < KV && k0 + j < keys; ++j) {
      const float w = __expf(tile_bias[j]);
      acc += w * v[(k0 + j) * DIM + t];
      norm += w;
    }
    __syncthreads();
  }
  out[query * DIM + t] = norm > 0.f ? acc / norm : 0.f;
}

int main() {
  constexpr size_t queries = 2, keys = 256, dim = 128;
  static float host[queries * keys];
  for (size_t i = 0; i < queries * keys; ++i) host[i] = i / 64 % 2 ? -0.01f * (i % 64) : -INFINITY;
  float *bias, *v, *out;
  cudaMalloc(&bias, sizeof host);
  cudaMalloc(&v, keys * dim * sizeof(float));
  cudaMalloc(&out, queries * dim * sizeof(float));
  cudaMemcpy(bias, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(v, 0x3c, keys * dim * sizeof(float));
  masked_mix<64, dim><<<queries, dim>>>(bias, v, out, keys);
  return cudaDeviceSynchronize() != cudaSuccess;
}
