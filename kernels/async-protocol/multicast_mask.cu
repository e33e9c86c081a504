// arch: sm_90a
// why: Both blocks expect the tile, and the multicast mask names only the first.
#include <cooperative_groups.h>
#include <cuda/ptx>

namespace ptx = cuda::ptx;

namespace cg = cooperative_groups;

__global__ void __cluster_dims__(2, 1, 1) share(int *data) {
  __shared__ alignas(16) int tile[32];
  __shared__ uint64_t full;
  const cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    ptx::fence_proxy_async();
  }
  cluster.sync();
#ifdef FIXED
  const uint16_t receivers = 0b11;
#else
  const uint16_t receivers = 0b01;
#endif
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof tile);  // expect: async-protocol
    if (cluster.block_rank() == 0)
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, data, sizeof tile, &full, receivers);
  }
  while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}  // expect: async-protocol
  data[32 + cluster.thread_rank()] = tile[threadIdx.x];
  cluster.sync();
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  share<<<2, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
