// arch: sm_80
// why: the loop counts in 64 bits, and its bound says nothing of the grid, which is a tuning choice.
#include <cstdio>
#include <cstdlib>

__global__ void fill(char* x, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += size_t(gridDim.x) * blockDim.x) x[i] = 1;
}

int main(int argc, char** argv) {
  const size_t count = argc > 1 ? atoll(argv[1]) : 1 << 20;
  const int blocks = argc > 2 ? atoi(argv[2]) : 512;
  char* x;
  if (cudaMalloc(&x, count)) return 3;
  fill<<<blocks, 256>>>(x, count);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
}
