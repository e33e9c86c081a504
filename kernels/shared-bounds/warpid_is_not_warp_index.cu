// arch: sm_80
// why: %warpid is a place in the multiprocessor, below %nwarpid, not the index of the warp in its block (PTX 10.4).
// needs its launch: with any guessed block the index is outside
#include <cstdint>


__global__ void k(int *out) {
  __shared__ int parts[4];
  unsigned warp = threadIdx.x / 32;
  out += size_t(blockIdx.x) * 128;
#ifndef FIXED
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
#endif
  if (threadIdx.x % 32 == 0) parts[warp] = out[threadIdx.x];  // expect: shared-bounds
  __syncthreads();
  out[threadIdx.x] = parts[threadIdx.x % 4];
}
void run(int *out) { k<<<1024, 128>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
