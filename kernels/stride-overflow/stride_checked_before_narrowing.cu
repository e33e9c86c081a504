// arch: sm_80
// why: the launch cuts the stride to 32 bits, but only after the host has checked that it fits.
#include <cstdint>
#include <cstdio>
#include <cstdlib>

__global__ void clear_heads(char* x, uint32_t stride) { x[size_t(blockIdx.x) * stride + threadIdx.x] = 0; }

int main(int argc, char** argv) {
  const int rows = argc > 1 ? atoi(argv[1]) : 64;
  const size_t stride = argc > 2 ? atoll(argv[2]) : 4096;
  char* x;
  if (stride > UINT32_MAX || cudaMalloc(&x, rows * stride + 128)) return 3;
  clear_heads<<<rows, 128>>>(x, stride);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
}
