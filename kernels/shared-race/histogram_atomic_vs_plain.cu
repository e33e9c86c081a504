// arch: sm_80
// why: The bins are flushed with plain loads while other warps may still be adding to them atomically.
#include <cuda_runtime.h>

constexpr int kBins = 64;

__device__ __forceinline__ int luma_bin(uchar4 p) { return (77 * p.x + 150 * p.y + 29 * p.z) >> 10; }

__global__ void luma_histogram(const uchar4* pixels, size_t n, unsigned* hist) {
  __shared__ unsigned bins[kBins];
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) bins[b] = 0;
  __syncthreads();
  const size_t step = (size_t)gridDim.x * blockDim.x;
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step)
    atomicAdd(&bins[luma_bin(pixels[i])], 1u);  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#else
  __threadfence_block();
#endif
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) {
    const unsigned count = bins[b];  // expect: shared-race
    if (count) atomicAdd(&hist[b], count);
  }
}

int main() {
  constexpr size_t n = 2048;
  static uchar4 host[n];
  for (size_t i = 0; i < n; ++i) host[i] = make_uchar4(i * 7, i * 13, i * 29, 255);
  uchar4* pixels;
  unsigned* hist;
  cudaMalloc(&pixels, sizeof host);
  cudaMalloc(&hist, kBins * sizeof(unsigned));
  cudaMemcpy(pixels, host, sizeof host, cudaMemcpyHostToDevice);
  cudaMemset(hist, 0, kBins * sizeof(unsigned));
  luma_histogram<<<2, 256>>>(pixels, n, hist);
  return cudaDeviceSynchronize() != cudaSuccess;
}
