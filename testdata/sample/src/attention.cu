#include "reduce.cuh"

// Sums the tiles of scores that are not masked out.
__global__ void maskedSum(const float *scores, const int *masked, float *out, int tiles) {
  __shared__ float tile[kThreads];
  float sum = 0;
  for (int t = 0; t < tiles; ++t) {
    tile[threadIdx.x] = scores[t * kThreads + threadIdx.x];
    __syncthreads();
    sum += tile[kThreads - 1 - threadIdx.x];
    if (masked[t]) {
#ifdef FIXED
      __syncthreads();
#endif
      continue;
    }
    sum += tile[0];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

void launchMaskedSum(const float *scores, const int *masked, float *out, int tiles) {
  maskedSum<<<1, kThreads>>>(scores, masked, out, tiles);
}
