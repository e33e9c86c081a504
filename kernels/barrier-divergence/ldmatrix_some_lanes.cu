// arch: sm_80
// why: ldmatrix.sync.aligned must be executed by the whole warp (PTX 9.7.14.5.15), although only eight lanes supply addresses.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void k(unsigned *out) {
  __shared__ alignas(16) unsigned tile[32];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  unsigned r = 0;
#ifndef FIXED
  if (threadIdx.x < 8)
#endif
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(r) : "r"(sa(tile + threadIdx.x % 8 * 4)));  // expect: barrier-divergence
  __syncthreads();
  out[threadIdx.x] = r;
}
void run(unsigned *out) { k<<<1, 32>>>(out); }

int main() {
  unsigned *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
