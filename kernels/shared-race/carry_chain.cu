// arch: sm_80
// why: addc adds the carry of add.cc (PTX 9.7.2), so equal operands need not give equal results and the indices differ.
// needs its launch: it is written for two threads
#include <cstdint>


__global__ void k(int *out) {
  __shared__ int tile[2];
  unsigned low, high;
  asm("add.cc.u32 %0, %2, 0xffffffff; addc.u32 %1, 0, 0;" : "=r"(low), "=r"(high) : "r"(threadIdx.x));
  tile[high & 1] = out[threadIdx.x] + low;
  __syncthreads();
  out[threadIdx.x] = tile[1 - threadIdx.x];
}
void run(int *out) { k<<<1, 2>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
