// arch: sm_80
// why: The last warp folds the partial sums through a volatile pointer with no __syncwarp, relying on lockstep execution that sm_70+ does not promise.
#include <cuda_runtime.h>

__device__ void fold_last_warp(volatile float* s, unsigned lane) {
  float v = s[lane];
#pragma unroll
  for (unsigned d = 32; d > 0; d >>= 1) {
    v += s[lane + d];  // expect: shared-race
#ifdef FIXED
    __syncwarp();
#endif
    s[lane] = v;  // expect: shared-race
#ifdef FIXED
    __syncwarp();
#endif
  }
}

template <unsigned BLOCK>
__global__ void l1_distance(const float* x, const float* y, float* partial, size_t n) {
  __shared__ float s[BLOCK];
  const unsigned t = threadIdx.x;
  float sum = 0.f;
  for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < n; i += (size_t)gridDim.x * BLOCK)
    sum += fabsf(x[i] - y[i]);
  s[t] = sum;
  __syncthreads();
  for (unsigned half = BLOCK / 2; half > 32; half >>= 1) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  if (t < 32) fold_last_warp(s, t);
  if (t == 0) partial[blockIdx.x] = s[0];
}

int main() {
  const size_t n = 3000;
  float *x, *y, *partial;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&y, n * sizeof(float));
  cudaMalloc(&partial, 2 * sizeof(float));
  cudaMemset(x, 0x3c, n * sizeof(float));
  cudaMemset(y, 0, n * sizeof(float));
  l1_distance<256><<<2, 256>>>(x, y, partial, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
