// arch: sm_80
// why: The thread count of a barrier must be a multiple of 32 (PTX 9.7.13.1).
// needs its launch: the count is an argument
#include <cstdint>


__global__ void k(int *out, int workers) {
  __shared__ int tile[64];
  if (threadIdx.x >= 64) return;
  tile[threadIdx.x] = out[threadIdx.x];
#ifdef FIXED
  workers = (workers + 31) / 32 * 32;
#endif
  asm volatile("bar.sync 1, %0;" ::"r"(workers) : "memory");  // expect: barrier-divergence
  out[threadIdx.x] = tile[threadIdx.x ^ 32];
}
void run(int *out) { k<<<1, 128>>>(out, 48); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
