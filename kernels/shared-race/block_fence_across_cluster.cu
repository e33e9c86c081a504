// arch: sm_90
// why: A fence of block scope does not release to another block (PTX 8.5, 8.9.4).
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ unsigned peer(const void *p, unsigned rank) {
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"(sa(p)), "r"(rank));
  return a;
}
__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = out[blockIdx.x * 64 + threadIdx.x];  // expect: shared-race
#ifdef FIXED
  asm volatile("fence.acq_rel.cluster;" ::: "memory");
#else
  __threadfence_block();
#endif
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
  int v;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(v) : "r"(peer(tile + threadIdx.x, __clusterRelativeBlockRank() ^ 1)) : "memory");  // expect: shared-race
  clusterSync();
  out[blockIdx.x * 64 + threadIdx.x] = v;
}
void run(int *out) { k<<<2, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
