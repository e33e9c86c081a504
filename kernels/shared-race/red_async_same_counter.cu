// arch: sm_90
// why: red.async is a relaxed reduction of cluster scope (PTX 9.7.13.7), so many threads may add to one counter.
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

__global__ void __cluster_dims__(2) k(unsigned *out) {
  __shared__ unsigned total;
  __shared__ uint64_t full;
  const unsigned other = __clusterRelativeBlockRank() ^ 1;
  if (threadIdx.x == 0) { total = 0; init(&full, 1); expect(&full, 32 * sizeof total); }
  clusterSync();
  asm volatile("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];"
               ::"r"(peer(&total, other)), "r"(out[blockIdx.x * 32 + threadIdx.x]), "r"(peer(&full, other)) : "memory");
  wait(&full, 0);
  clusterSync();
  out[blockIdx.x * 32 + threadIdx.x] = total;
}
void run(unsigned *out) { k<<<2, 32>>>(out); }

int main() {
  unsigned *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
