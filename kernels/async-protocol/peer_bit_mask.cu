// arch: sm_90
// why: CUTLASS (Sm100MmaPeerBitMask in cute/arch/copy_sm100_tma.hpp) clears bit 24 of a shared address to reach the even block of a pair.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ void wait(uint64_t *b, unsigned parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra L; }" ::"r"(sa(b)), "r"(parity) : "memory");
}
__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ uint64_t done;
  if (threadIdx.x == 0) init(&done, 2);
  clusterSync();
  if (threadIdx.x == 0)
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(sa(&done) & 0xFEFFFFFF) : "memory");
  if (__clusterRelativeBlockRank() == 0) wait(&done, 0);
  out[blockIdx.x * 32 + threadIdx.x] = 1;
  clusterSync();
}
void run(int *out) { k<<<2, 32>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
