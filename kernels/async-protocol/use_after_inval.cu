// arch: sm_90
// why: Thread 0 invalidates the barrier while the second warp may still be waiting on it.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__global__ void meet(int *data) {
  __shared__ uint64_t barrier;
  if (threadIdx.x == 0) ptx::mbarrier_init(&barrier, 64);
  __syncthreads();
  const uint64_t token = ptx::mbarrier_arrive(&barrier);
  while (!ptx::mbarrier_try_wait(&barrier, token)) {}  // expect: async-protocol
#ifdef FIXED
  __syncthreads();
#endif
  if (threadIdx.x == 0) asm volatile("mbarrier.inval.b64 [%0];" :: "l"(&barrier) : "memory");  // expect: async-protocol
  data[threadIdx.x] = 1;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  meet<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
