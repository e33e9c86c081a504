// arch: sm_80
// why: Each step reads one half of the buffer and writes the other, so a single barrier per step is enough although the pointers trade places.
#include <cuda_runtime.h>

// Drawdown of each price series: the running maximum minus the current price.
__global__ void drawdown(const float* price, float* out) {
  extern __shared__ float halves[];
  const unsigned t = threadIdx.x, n = blockDim.x;
  const size_t g = (size_t)blockIdx.x * n + t;
  float* src = halves;
  float* dst = halves + n;
  src[t] = price[g];
  __syncthreads();
  for (unsigned reach = 1; reach < n; reach *= 2) {
    dst[t] = t >= reach ? fmaxf(src[t], src[t - reach]) : src[t];
    __syncthreads();
    float* done = dst;
    dst = src;
    src = done;
  }
  out[g] = src[t] - price[g];
}

int main() {
  constexpr unsigned series = 2, n = 192;
  static float host[series * n];
  for (unsigned i = 0; i < series * n; ++i) host[i] = 100.f + i * 17 % 43;
  float *price, *out;
  cudaMalloc(&price, sizeof host);
  cudaMalloc(&out, sizeof host);
  cudaMemcpy(price, host, sizeof host, cudaMemcpyHostToDevice);
  drawdown<<<series, n, 2 * n * sizeof(float)>>>(price, out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
