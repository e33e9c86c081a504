// arch: sm_80
// why: The store and the load use the same index expression, but one counts float4 and the other float, so each thread reads bytes that another thread staged.
#include <cuda_runtime.h>

__device__ __forceinline__ float silu(float v) { return v / (1.f + __expf(-v)); }

// One block per row; width is a multiple of 4.
__global__ void gate_rows(const float* x, const float* gate, float* y, int width) {
  extern __shared__ float4 stage4[];
  const float* stage = reinterpret_cast<const float*>(stage4);
  const size_t base = (size_t)blockIdx.x * width;
  const float4* src = reinterpret_cast<const float4*>(x + base);
  for (int i = threadIdx.x; i < width / 4; i += blockDim.x)
    stage4[i] = src[i];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    y[base + i] = stage[i] * silu(gate[base + i]);  // expect: shared-race
}

int main() {
  const int rows = 3, width = 1024;
  const size_t bytes = sizeof(float) * rows * width;
  float *x, *gate, *y;
  cudaMalloc(&x, bytes);
  cudaMalloc(&gate, bytes);
  cudaMalloc(&y, bytes);
  cudaMemset(x, 0x3c, bytes);
  cudaMemset(gate, 0x3d, bytes);
  gate_rows<<<rows, 128, width * sizeof(float)>>>(x, gate, y, width);
  return cudaDeviceSynchronize() != cudaSuccess;
}
