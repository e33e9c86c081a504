// arch: sm_80
// why: The launch reserves one halo of dynamic shared memory, but the kernel stages a halo on each side of the tile.
// needs its launch: it gives the size
#include <cuda_runtime.h>

__global__ void box_filter(const float* x, float* y, long long n, int radius) {
  extern __shared__ float window[];
  const long long first = (long long)blockIdx.x * blockDim.x;
  const int span = blockDim.x + 2 * radius;
  for (int j = threadIdx.x; j < span; j += blockDim.x) {
    const long long src = first + j - radius;
    window[j] = src >= 0 && src < n ? x[src] : 0.f;  // expect: shared-bounds
  }
  __syncthreads();
  float sum = 0.f;
  for (int j = 0; j <= 2 * radius; ++j) sum += window[threadIdx.x + j];  // expect: shared-bounds
  if (first + threadIdx.x < n) y[first + threadIdx.x] = sum / (2 * radius + 1);
}

int main() {
  const long long n = 500;
  const int block = 128, radius = 6;
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMemset(x, 0x3c, n * sizeof(float));
#ifdef FIXED
  const size_t smem = (block + 2 * radius) * sizeof(float);
#else
  const size_t smem = (block + radius) * sizeof(float);
#endif
  box_filter<<<(n + block - 1) / block, block, smem>>>(x, y, n, radius);
  return cudaDeviceSynchronize() != cudaSuccess;
}
