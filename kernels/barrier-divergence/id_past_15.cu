// arch: sm_80
// why: A block has barriers 0 to 15 (PTX 9.7.13.1); the last pair of warps names 16.
// needs its launch: only 1,024 threads reach that number
#include <cstdint>


__global__ void k(int *out) {
  __shared__ int tile[1024];
  tile[threadIdx.x] = out[threadIdx.x];
#ifdef FIXED
  const unsigned id = threadIdx.x / 64;
#else
  const unsigned id = 1 + threadIdx.x / 64;
#endif
  asm volatile("bar.sync %0, 64;" ::"r"(id) : "memory");  // expect: barrier-divergence
  out[threadIdx.x] = tile[threadIdx.x ^ 32];
}
void run(int *out) { k<<<1, 1024>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
