// arch: sm_80
// why: The memory is sized by the number of batches, and filled with the features.
// needs its launch: it gives the size
#include <cstdlib>

__global__ void stage_features(int *data, int features) {
  extern __shared__ int staged[];
  for (int i = threadIdx.x; i < features; i += 64) staged[i] = data[i];  // expect: shared-bounds
  __syncthreads();
  if (threadIdx.x == 0) data[4096 + blockIdx.x] = staged[0];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  const int batches = argc, features = 100 + rand() % 900;
#ifdef FIXED
  const int floats = features;
#else
  const int floats = batches;
#endif
  stage_features<<<batches, 64, floats * sizeof(int)>>>(data, features);
  return cudaDeviceSynchronize() != cudaSuccess;
}
