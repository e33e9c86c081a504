// arch: sm_90
// why: Every round waits for parity 0, so the second passes at once or never.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void fetch(int *data) {
  __shared__ alignas(16) int tile[64];
  __shared__ uint64_t full;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::fence_proxy_async(ptx::space_shared);
  }
  __syncthreads();
  int sum = 0;
  for (int round = 0; round < 4; ++round) {
    if (threadIdx.x == 0) {
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof tile);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, data, sizeof tile, &full);
    }
#ifdef FIXED
    while (!ptx::mbarrier_try_wait_parity(&full, round & 1)) {}
#else
    while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}  // expect: async-protocol
#endif
    sum += tile[threadIdx.x];
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();
  }
  data[64 + threadIdx.x] = sum;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  fetch<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
