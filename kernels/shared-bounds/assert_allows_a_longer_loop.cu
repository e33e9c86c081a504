// arch: sm_80
// why: The kernel asserts at most 768 taps, and stages all of them in a table of 512.
#include <cassert>

__global__ void stage_taps(int *data, int taps) {
  __shared__ int table[512];
#ifdef FIXED
  assert(taps <= 512);
#else
  assert(taps <= 768);
#endif
  for (int i = threadIdx.x; i < taps; i += blockDim.x) table[i] = data[i];  // expect: shared-bounds
  __syncthreads();
  data[threadIdx.x] = table[0];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage_taps<<<1, 64>>>(data, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
