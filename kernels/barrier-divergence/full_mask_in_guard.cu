// arch: sm_80
// why: The shuffle names all 32 lanes inside a bounds guard, while the lanes past the end stay alive and wait at the block barrier instead.
#include <cuda_runtime.h>

// Total variation within each run of 32 samples, summed per block.
__global__ void run_variation(const float* x, float* per_block, size_t n) {
  __shared__ float total;
  if (threadIdx.x == 0) total = 0.f;
  __syncthreads();
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
#ifdef FIXED
  const unsigned mask = __ballot_sync(0xffffffffu, i < n);
#else
  const unsigned mask = 0xffffffffu;
#endif
  if (i < n) {
    const float v = x[i];
    const float previous = __shfl_up_sync(mask, v, 1);  // expect: barrier-divergence
    atomicAdd(&total, fabsf(v - previous));
  }
  __syncthreads();
  if (threadIdx.x == 0) per_block[blockIdx.x] = total;
}

int main() {
  const size_t n = 128 + 45;
  float *x, *per_block;
  cudaMalloc(&x, n * sizeof(float));
  cudaMalloc(&per_block, 2 * sizeof(float));
  cudaMemset(x, 0x3c, n * sizeof(float));
  run_variation<<<2, 128>>>(x, per_block, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
