// arch: sm_80
// why: The kernel asserts at most 96 taps, and its table holds 64.
#include <cassert>

__global__ void stage_taps(int *data, int taps) {
  __shared__ int table[64];
#ifdef FIXED
  assert(taps <= 64);
#else
  assert(taps <= 96);
#endif
  if (threadIdx.x == 0) table[taps - 1] = data[0];  // expect: shared-bounds
  __syncthreads();
  data[threadIdx.x] = table[(taps - 1) % 64];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage_taps<<<1, 64>>>(data, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
