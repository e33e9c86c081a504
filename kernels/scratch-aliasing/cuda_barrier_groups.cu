// arch: sm_80
// why: Two pairs of warps each wait on their own barrier object, and share the partial sums.
#include <cuda/barrier>

__global__ void pairSums(int *data) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barriers[2];
  __shared__ int partials[2][2];
  if (threadIdx.x < 2) init(&barriers[threadIdx.x], 64);
  __syncthreads();
  const unsigned group = threadIdx.x / 64;
#ifdef FIXED
  int *mine = partials[group];
#else
  int *mine = partials[0];
#endif
  const int sum = __reduce_add_sync(~0u, data[threadIdx.x]);
  if (threadIdx.x % 32 == 0) mine[threadIdx.x / 32 % 2] = sum;  // expect: scratch-aliasing
  barriers[group].arrive_and_wait();
  data[threadIdx.x] = mine[0] + mine[1];  // expect: scratch-aliasing
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  pairSums<<<1, 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
