// arch: sm_90
// why: isspacep.shared is false for an address in a peer block (PTX 9.7.9.19), so only rank 0 takes the branch.
#include <cstdint>

__device__ void clusterSync() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

__global__ void __cluster_dims__(2) k(int *out) {
  __shared__ int total;
  int *first;
  unsigned mine;
  asm("mapa.u64 %0, %1, 0;" : "=l"(first) : "l"(&total));
  asm("{ .reg .pred p; isspacep.shared p, %1; selp.u32 %0, 1, 0, p; }" : "=r"(mine) : "l"(first));
  clusterSync();
  if (threadIdx.x == 0 && mine) *first = out[blockIdx.x];
  clusterSync();
  out[blockIdx.x * 32 + threadIdx.x] = *first;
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
