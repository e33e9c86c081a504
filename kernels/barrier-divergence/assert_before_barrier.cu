// arch: sm_80
// why: A thread that fails the assertion ends the kernel, so nobody is left waiting.
#include <cassert>

__global__ void mirror(float *data) {
  __shared__ float row[64];
  assert(data[threadIdx.x] >= 0);
  if (data[64 + threadIdx.x] > 1) __trap();
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = row[63 - threadIdx.x];
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
