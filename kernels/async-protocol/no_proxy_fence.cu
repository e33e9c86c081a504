// arch: sm_90
// why: Ordinary stores are followed by a bulk copy of the same bytes with no proxy fence.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void flush(int *data) {
  __shared__ alignas(16) int tile[64];
  tile[threadIdx.x] = threadIdx.x;  // expect: async-protocol
#ifdef FIXED
  ptx::fence_proxy_async(ptx::space_shared);
#endif
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, data, tile, sizeof tile);  // expect: async-protocol
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
  }
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  flush<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
