// arch: sm_90
// why: The barrier counts every thread, and only one lane of each warp arrives.
#include <cuda/ptx>

namespace ptx = cuda::ptx;

__device__ void wait(uint64_t *barrier) {
  asm volatile("{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], 0;"  // expect: async-protocol
               "@done bra OUT; bra AGAIN; OUT: }" :: "r"(unsigned(__cvta_generic_to_shared(barrier))) : "memory");
}

__global__ void mirror(int *data) {
  __shared__ int row[64];
  __shared__ uint64_t written;
#ifdef FIXED
  if (threadIdx.x == 0) ptx::mbarrier_init(&written, blockDim.x / 32);
#else
  if (threadIdx.x == 0) ptx::mbarrier_init(&written, blockDim.x);  // expect: async-protocol
#endif
  __syncthreads();
  row[threadIdx.x] = data[threadIdx.x];
  __syncwarp();
  if (threadIdx.x % 32 == 0) ptx::mbarrier_arrive(&written);  // expect: async-protocol
  wait(&written);  // expect: async-protocol
  data[threadIdx.x] = row[63 - threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
