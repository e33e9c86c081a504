// arch: sm_90
// why: The mbarrier lies inside the tile; any other access to a live mbarrier is undefined (PTX 9.7.13.15).
// needs its launch: the barrier counts the threads of that launch
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ void arrive(uint64_t *b) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sa(b)) : "memory"); }
__device__ void wait(uint64_t *b, unsigned parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra L; }" ::"r"(sa(b)), "r"(parity) : "memory");
}

__global__ void k(int *out) {
  extern __shared__ __align__(16) char smem[];
  int *tile = (int *)smem;
#ifdef FIXED
  uint64_t *bar = (uint64_t *)(smem + 64 * sizeof(int));
#else
  uint64_t *bar = (uint64_t *)(smem + 64);
#endif
  if (threadIdx.x == 0) init(bar, 64);  // expect: async-protocol
  __syncthreads();
  tile[threadIdx.x] = out[threadIdx.x];  // expect: async-protocol
  arrive(bar);
  wait(bar, 0);
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(int *out) { k<<<1, 64, 64 * sizeof(int) + 8>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
