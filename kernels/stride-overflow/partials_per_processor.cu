// arch: sm_80
// why: the grid is a few blocks for each processor of the device, so the scratch offset stays small.
#include <cstdio>
#include <cstdlib>

__global__ void column_partials(float* partials, const float* x, int rows, int cols) {
  for (int col = threadIdx.x; col < cols; col += blockDim.x) {
    float sum = 0;
    for (size_t row = blockIdx.x; row < rows; row += gridDim.x) sum += x[row * cols + col];
    partials[blockIdx.x * cols + col] = sum;
  }
}

// Another unit may supply this, so its body says nothing.
extern "C" int processor_count() __attribute__((weak));

bool launch_column_partials(float* partials, const float* x, int rows, int cols) {
  if (!processor_count || cols > 65536) return false;
  column_partials<<<4 * processor_count(), 256>>>(partials, x, rows, cols);
  return true;
}

int main(int argc, char** argv) {
  const int rows = argc > 1 ? atoi(argv[1]) : 1024;
  const int cols = argc > 2 ? atoi(argv[2]) : 512;
  float *partials, *x;
  if (cudaMalloc(&partials, sizeof(float) * 1024 * cols) || cudaMalloc(&x, sizeof(float) * rows * cols)) return 3;
  if (!launch_column_partials(partials, x, rows, cols)) puts("not launched");
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
}
