// arch: sm_90
// why: fence.proxy.async.global orders global memory only (PTX 9.7.13.4), so the bulk store can read a stale tile.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void put(void *to, const void *from, unsigned n) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to), "r"(sa(from)), "r"(n) : "memory");  // expect: async-protocol
}

__global__ void k(int *out) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // expect: async-protocol
#ifdef FIXED
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#else
  asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    put(out, tile, sizeof tile);  // expect: async-protocol
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  }
}
void run(int *out) { k<<<1, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
