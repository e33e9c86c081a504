// arch: sm_90
// why: mbarrier.arrive.relaxed releases nothing (PTX 9.7.13.15.13), so the waiters can read the tile before the stores.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ void wait(uint64_t *b, unsigned parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra L; }" ::"r"(sa(b)), "r"(parity) : "memory");
}

__global__ void k(int *out) {
  __shared__ int tile[64];
  __shared__ uint64_t bar;
  if (threadIdx.x == 0) init(&bar, 64);
  __syncthreads();
  tile[threadIdx.x] = out[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  asm volatile("mbarrier.arrive.release.cta.shared::cta.b64 _, [%0];" ::"r"(sa(&bar)) : "memory");
#else
  asm volatile("mbarrier.arrive.relaxed.cta.shared::cta.b64 _, [%0];" ::"r"(sa(&bar)) : "memory");
#endif
  wait(&bar, 0);
  out[threadIdx.x] = tile[63 - threadIdx.x];  // expect: shared-race
}
void run(int *out) { k<<<1, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
