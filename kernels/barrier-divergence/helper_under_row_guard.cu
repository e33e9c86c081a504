// arch: sm_80
// why: A helper containing __syncthreads is called only by the warps whose row exists, while the remaining warps go on to the kernel's own barrier.
#include <cuda_runtime.h>

constexpr int kCols = 32, kRows = 4;

__device__ float subtract_row_mean(float* line, float v) {
  line[threadIdx.x] = v;
  __syncthreads();  // expect: barrier-divergence
  float sum = 0.f;
  for (int c = 0; c < kCols; ++c) sum += line[c];
  return v - sum / kCols;
}

// Centres each row and writes the result column-major.
__global__ void centre_and_transpose(const float* x, float* xt, size_t rows) {
  __shared__ float lines[kRows][kCols], centred[kRows][kCols + 1];
  const size_t row0 = (size_t)blockIdx.x * kRows, row = row0 + threadIdx.y;
  float v = row < rows ? x[row * kCols + threadIdx.x] : 0.f;
#ifndef FIXED
  if (row < rows)
#endif
    v = subtract_row_mean(lines[threadIdx.y], v);  // expect: barrier-divergence
  centred[threadIdx.y][threadIdx.x] = v;
  __syncthreads();
  const int flat = threadIdx.y * kCols + threadIdx.x, r = flat % kRows, c = flat / kRows;
  if (row0 + r < rows) xt[c * rows + row0 + r] = centred[r][c];
}

int main() {
  const size_t rows = 6;
  float *x, *xt;
  cudaMalloc(&x, rows * kCols * sizeof(float));
  cudaMalloc(&xt, rows * kCols * sizeof(float));
  cudaMemset(x, 0x3c, rows * kCols * sizeof(float));
  centre_and_transpose<<<2, dim3(kCols, kRows)>>>(x, xt, rows);
  return cudaDeviceSynchronize() != cudaSuccess;
}
