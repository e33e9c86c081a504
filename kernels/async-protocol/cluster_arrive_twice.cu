// arch: sm_90
// why: A thread may arrive at the cluster barrier only once before it completes (PTX 9.7.13.3).
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ unsigned peer(const void *p, unsigned rank) {
  unsigned a;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(a) : "r"(sa(p)), "r"(rank));
  return a;
}
__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }  // expect: async-protocol

__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ int tile[64];
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
  tile[threadIdx.x] = out[blockIdx.x * 64 + threadIdx.x];
#ifdef FIXED
  asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
  clusterSync();
  int v;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(v) : "r"(peer(tile + threadIdx.x, __clusterRelativeBlockRank() ^ 1)) : "memory");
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
