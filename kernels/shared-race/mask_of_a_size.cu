// arch: sm_80
// why: Masking with `width - 1` is meant for powers of two, and with those every thread has a slot of its own.
#include <cuda_runtime.h>

// Reverses each run of `width` values.
__global__ void reverse_runs(int *data, unsigned width) {
  __shared__ int padded[256];
  const unsigned within = threadIdx.x & (width - 1), first = threadIdx.x - within;
  padded[2 * first + within] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = padded[2 * first + width - 1 - within];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 128 * sizeof(int));
  reverse_runs<<<1, 128>>>(data, argc + 15);
  return cudaDeviceSynchronize() != cudaSuccess;
}
