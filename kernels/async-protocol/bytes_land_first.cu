// arch: sm_90
// why: The neighbour's bytes may land before they are expected, which takes the count below zero and is correct.
#include <cooperative_groups.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) exchange(int *data) {
  __shared__ alignas(16) int tile[32];
  __shared__ uint64_t full;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    ptx::fence_proxy_async();
  }
  cluster.sync();
  const unsigned peer = cluster.block_rank() ^ 1;
  ptx::st_async(cluster.map_shared_rank(&tile[threadIdx.x], peer), int(threadIdx.x), cluster.map_shared_rank(&full, peer));
  __syncthreads();
  if (threadIdx.x == 0) ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof tile);
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &full, 0)) {}
  data[cluster.thread_rank()] = tile[31 - threadIdx.x];
  cluster.sync();
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  exchange<<<2, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
