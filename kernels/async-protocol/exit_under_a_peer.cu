// arch: sm_90
// why: A block can exit while its neighbour still reads its shared memory.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) exchange(int *data) {
  __shared__ int row[32];
  const cg::cluster_group cluster = cg::this_cluster();
  row[threadIdx.x] = blockIdx.x;
  cluster.sync();
  data[cluster.thread_rank()] = cluster.map_shared_rank(row, cluster.block_rank() ^ 1)[threadIdx.x];  // expect: async-protocol
#ifdef FIXED
  cluster.sync();
#endif
}  // expect: async-protocol

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  exchange<<<2, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
