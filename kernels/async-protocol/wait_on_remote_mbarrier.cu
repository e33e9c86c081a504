// arch: sm_90
// why: A wait on another block's mbarrier is not supported (PTX 9.7.13.15.8).
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ void arrive(uint64_t *b) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sa(b)) : "memory"); }
__device__ void wait(uint64_t *b, unsigned parity) {
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra L; }" ::"r"(sa(b)), "r"(parity) : "memory");
}
__device__ unsigned peer(const void *p, unsigned rank) {
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"(sa(p)), "r"(rank));
  return a;
}
__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ uint64_t done;
  if (threadIdx.x == 0) init(&done, 64);
  clusterSync();
  const unsigned other = __clusterRelativeBlockRank() ^ 1;
#ifdef FIXED
  asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(peer(&done, other)) : "memory");
  wait(&done, 0);
#else
  arrive(&done);
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.b64 p, [%0], 0; @!p bra L; }" ::"l"(__cluster_map_shared_rank(&done, other)) : "memory");  // expect: async-protocol
#endif
  out[threadIdx.x] = 1;
  clusterSync();
}
void run(int *out) { k<<<2, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
