// arch: sm_80
// why: The barrier is taken only for a positive distance, and a negative one reads a neighbour too.
#include <cstdlib>

__global__ void rotate(int *data, int distance) {
  __shared__ int ring[64];
  ring[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  if (distance != 0) __syncthreads();
#else
  if (distance > 0) __syncthreads();
#endif
  data[threadIdx.x] = ring[(threadIdx.x + distance) & 63];  // expect: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  rotate<<<1, 64>>>(data, atoi("-1"));
  return cudaDeviceSynchronize() != cudaSuccess;
}
