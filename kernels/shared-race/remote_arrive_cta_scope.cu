// arch: sm_90
// why: The default scope of mbarrier.arrive and try_wait is .cta (PTX 9.7.13.15.13), which does not publish stores to a peer block.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ unsigned peer(const void *p, unsigned rank) {
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"(sa(p)), "r"(rank));
  return a;
}
__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

#ifdef FIXED
#define RELEASE ".release.cluster"
#define ACQUIRE ".acquire.cluster"
#else
#define RELEASE ""
#define ACQUIRE ""
#endif
__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ int inbox[64];
  __shared__ uint64_t full;
  const unsigned other = __clusterRelativeBlockRank() ^ 1;
  if (threadIdx.x == 0) init(&full, 64);
  clusterSync();
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(peer(inbox + threadIdx.x, other)), "r"(threadIdx.x + other) : "memory");  // expect: shared-race
  asm volatile("mbarrier.arrive" RELEASE ".shared::cluster.b64 _, [%0];" ::"r"(peer(&full, other)) : "memory");
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity" ACQUIRE ".shared::cta.b64 p, [%0], 0; @!p bra L; }" ::"r"(sa(&full)) : "memory");
  out[blockIdx.x * 64 + threadIdx.x] = inbox[threadIdx.x];  // expect: shared-race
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
