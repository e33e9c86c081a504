// arch: sm_80
// why: The barrier object orders the write before the read, and nothing orders the read before the next write.
#include <cuda/barrier>

__global__ void smooth(float *data, int steps) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ float row[64];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  float value = data[threadIdx.x];
  for (int step = 0; step < steps; ++step) {
    row[threadIdx.x] = value;  // expect: shared-race
    barrier.arrive_and_wait();
    value += row[(threadIdx.x + 33) % 64];  // expect: shared-race
#ifdef FIXED
    barrier.arrive_and_wait();
#endif
  }
  data[threadIdx.x] = value;
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  smooth<<<1, 64>>>(data, 4);
  return cudaDeviceSynchronize() != cudaSuccess;
}
