// arch: sm_80
// why: the only shape is the small one in main, although a timing harness calls the launcher through a pointer.
#include <cstdio>
#include <cuda_fp16.h>

__global__ void fill_rows(__half* x, __half value, int cols) {
  for (int col = threadIdx.x; col < cols; col += blockDim.x) x[blockIdx.x * cols + col] = value;
}

static void launch_fill_rows(__half* x, int rows, int cols, int threads) {
  fill_rows<<<rows, threads>>>(x, __float2half(1), cols);
}

template <class Launcher, class... Arguments>
void repeat(int times, Launcher launcher, Arguments&&... arguments) {
  void* cache;
  cudaMalloc(&cache, 1 << 20);
  for (int i = 0; i < times; ++i) {
    cudaMemset(cache, 0, 1 << 20);
    launcher(arguments...);
  }
  cudaFree(cache);
}

int main() {
  int rows = 2048, cols = 768;
  __half* x;
  if (cudaMalloc(&x, sizeof(__half) * rows * cols)) return 3;
  for (int threads = 32; threads <= 256; threads += 32) repeat(100, launch_fill_rows, x, rows, cols, threads);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
}
