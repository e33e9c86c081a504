// arch: sm_80
// why: a table of row numbers and an array of one flag for each block are never the large tensors.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

__global__ void flag_active(int* flags, const int* routes, const float* weights, int slots, int64_t width) {
  const int expert = routes[blockIdx.x * slots + blockIdx.y];
  const int active = __syncthreads_or(weights[expert * width + threadIdx.x] > 0);
  if (threadIdx.x == 0) flags[blockIdx.y * gridDim.x + blockIdx.x] = active;
}

int main(int argc, char** argv) {
  const int64_t tokens = argc > 1 ? atoll(argv[1]) : 512;
  const int slots = argc > 2 ? atoi(argv[2]) : 4;
  int *flags, *routes;
  float* weights;
  const size_t bytes = sizeof(int) * tokens * slots;
  if (cudaMalloc(&flags, bytes) || cudaMalloc(&routes, bytes) || cudaMalloc(&weights, 128 * sizeof(float))) return 3;
  cudaMemset(routes, 0, bytes);
  cudaMemset(weights, 0, 128 * sizeof(float));
  flag_active<<<dim3(tokens, slots), 128>>>(flags, routes, weights, slots, argc > 3 ? atoll(argv[3]) : 128);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
}
