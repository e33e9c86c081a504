// arch: sm_80
// why: The threads past the end skip the sync of the block, and go on to the next one.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void scale(float *data, unsigned n) {
  const cg::thread_block block = cg::this_thread_block();
#ifdef FIXED
  if (threadIdx.x < n) data[threadIdx.x] *= 2;
  __syncthreads();
#else
  if (threadIdx.x < n) {
    data[threadIdx.x] *= 2;
    __syncthreads();  // expect: barrier-divergence
  }
#endif
  data[128 + threadIdx.x] = __syncthreads_count(block.thread_rank() < n);  // expect: barrier-divergence
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  scale<<<1, 128>>>(data, 40);
  return cudaDeviceSynchronize() != cudaSuccess;
}
