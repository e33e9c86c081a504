// arch: sm_90
// why: The second warp can arrive before thread 0 has initialized the barrier.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void meet(int *data) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) ptx::mbarrier_init(&barrier, 64);  // expect: async-protocol
#ifdef FIXED
  __syncthreads();
#endif
  const uint64_t token = ptx::mbarrier_arrive(&barrier);  // expect: async-protocol
  while (!ptx::mbarrier_try_wait(&barrier, token)) {}
  data[threadIdx.x] = 1;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  meet<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
