// arch: sm_80
// why: An arrive with .noComplete must not complete the phase (PTX 9.7.13.15.13).
// needs its launch: only 32 arrivals complete the phase
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void k(int *out) {
  __shared__ uint64_t bar;
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 32;" ::"r"(sa(&bar)) : "memory");
  __syncthreads();
  uint64_t state;
#ifdef FIXED
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(state) : "r"(sa(&bar)) : "memory");
#else
  asm volatile("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 1;" : "=l"(state) : "r"(sa(&bar)) : "memory");  // expect: async-protocol
#endif
  asm volatile("{ .reg .pred p; L: mbarrier.test_wait.shared.b64 p, [%0], %1; @!p bra L; }" ::"r"(sa(&bar)), "l"(state) : "memory");
  out[threadIdx.x] = 1;
}
void run(int *out) { k<<<1, 32>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
