// arch: sm_80
// why: Only in the last, partial tile, the padding threads copy the final sample out of shared memory before the barrier that publishes it.
#include <cuda_runtime.h>

// Non-overlapping average pooling; a ragged end is padded by repeating the last sample.
template <int TILE, int WINDOW>
__global__ void avg_pool_edge(const float* x, float* y, size_t n) {
  __shared__ float tile[TILE];
  const int t = threadIdx.x;
  for (size_t base = (size_t)blockIdx.x * TILE; base < n; base += (size_t)gridDim.x * TILE) {
    const int valid = n - base < TILE ? (int)(n - base) : TILE;
    if (t < valid) tile[t] = x[base + t];  // expect: shared-race
#ifdef FIXED
    if (valid < TILE) __syncthreads();
#endif
    if (t >= valid) tile[t] = tile[valid - 1];  // expect: shared-race
    __syncthreads();
    if (t * WINDOW < valid) {
      float sum = 0.f;
      for (int j = 0; j < WINDOW; ++j) sum += tile[t * WINDOW + j];
      y[base / WINDOW + t] = sum / WINDOW;
    }
    __syncthreads();
  }
}

int main() {
  const size_t n = 4 * 128 + 41;
  float *x, *y;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, (n + 7) / 8 * sizeof(float));
  cudaMemset(x, 0x3c, n * sizeof(float));
  avg_pool_edge<128, 8><<<2, 128>>>(x, y, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
