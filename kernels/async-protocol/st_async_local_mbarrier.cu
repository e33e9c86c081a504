// arch: sm_90
// why: The destination and the mbarrier of st.async must be in the same block (PTX 9.7.9.12); here the mbarrier's address was not mapped.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void init(uint64_t *b, unsigned n) { asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
__device__ void expect(uint64_t *b, unsigned n) { asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sa(b)), "r"(n) : "memory"); }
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
  __shared__ int inbox[32];
  __shared__ uint64_t full;
  const unsigned other = __clusterRelativeBlockRank() ^ 1;
  if (threadIdx.x == 0) { init(&full, 1); expect(&full, sizeof inbox); }
  clusterSync();
#ifdef FIXED
  const unsigned bar = peer(&full, other);
#else
  const unsigned bar = sa(&full);
#endif
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(peer(inbox + threadIdx.x, other)), "r"(other), "r"(bar) : "memory");  // expect: async-protocol
  wait(&full, 0);
  clusterSync();
  out[blockIdx.x * 32 + threadIdx.x] = inbox[threadIdx.x];
}
void run(int *out) { k<<<2, 32>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
