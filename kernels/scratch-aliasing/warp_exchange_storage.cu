// arch: sm_80
// why: All four warps hand the same TempStorage to cub::WarpExchange, which goes through shared memory and synchronizes only its own warp.
#include <cuda_runtime.h>
#include <cub/warp/warp_exchange.cuh>

constexpr int kItems = 4, kWarps = 4;

// Reads coalesced, regroups to 4 consecutive values per thread, and emits their absolute maximum.
__global__ void group_absmax(const float* x, float* absmax) {
  using Exchange = cub::WarpExchange<float, kItems>;
  __shared__ Exchange::TempStorage storage[kWarps];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const size_t chunk = (size_t)blockIdx.x * kWarps + warp;
  float striped[kItems], blocked[kItems];
  for (int j = 0; j < kItems; ++j) striped[j] = x[(chunk * kItems + j) * 32 + lane];
#ifdef FIXED
  Exchange exchange(storage[warp]);
#else
  Exchange exchange(storage[0]);
#endif
  exchange.StripedToBlocked(striped, blocked);  // expect: scratch-aliasing
  float m = 0.f;
  for (float v : blocked) m = fmaxf(m, fabsf(v));
  absmax[chunk * 32 + lane] = m;
}

int main() {
  constexpr size_t blocks = 2, groups = blocks * kWarps * 32;
  static float host[groups * kItems];
  for (size_t i = 0; i < groups * kItems; ++i) host[i] = 0.25f * i;
  float *x, *absmax;
  cudaMalloc(&x, sizeof host);
  cudaMalloc(&absmax, groups * sizeof(float));
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  group_absmax<<<blocks, kWarps * 32>>>(x, absmax);
  return cudaDeviceSynchronize() != cudaSuccess;
}
