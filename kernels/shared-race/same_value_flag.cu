// arch: sm_80
// why: Many threads may store to the overflow flag at once, but all store the same constant and barriers separate those stores from its reset and its readers.
#include <cuda_runtime.h>
#include <math.h>

// Unscales one gradient bucket per block, or zeroes it if any element is not finite.
__global__ void unscale_bucket(float* grad, int* skipped, size_t bucket, float inv_scale) {
  __shared__ int overflow;
  float* g = grad + blockIdx.x * bucket;
  if (threadIdx.x == 0) overflow = 0;
  __syncthreads();
  for (size_t i = threadIdx.x; i < bucket; i += blockDim.x)
    if (!isfinite(g[i])) overflow = 1;
  __syncthreads();
  const bool drop = overflow != 0;
  for (size_t i = threadIdx.x; i < bucket; i += blockDim.x) g[i] = drop ? 0.f : g[i] * inv_scale;
  if (threadIdx.x == 0) skipped[blockIdx.x] = drop;
}

int main() {
  constexpr size_t buckets = 2, bucket = 600;
  static float host[buckets * bucket];
  for (size_t i = 0; i < buckets * bucket; ++i) host[i] = i < bucket && i % 9 == 0 ? INFINITY : 1.f;
  float* grad;
  int* skipped;
  cudaMalloc(&grad, sizeof host);
  cudaMalloc(&skipped, buckets * sizeof(int));
  cudaMemcpy(grad, host, sizeof host, cudaMemcpyHostToDevice);
  unscale_bucket<<<buckets, 128>>>(grad, skipped, bucket, 1.f / 1024);
  return cudaDeviceSynchronize() != cudaSuccess;
}
