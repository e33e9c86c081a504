// arch: sm_90
// why: The barrier expects 64 bytes and the copy delivers 256.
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
  if (threadIdx.x == 0) {
#ifdef FIXED
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, sizeof tile);
#else
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full, 64);  // expect: async-protocol
#endif
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, data, sizeof tile, &full);  // expect: async-protocol
  }
  while (!ptx::mbarrier_try_wait_parity(&full, 0)) {}  // expect: async-protocol
  data[64 + threadIdx.x] = tile[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  fetch<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
