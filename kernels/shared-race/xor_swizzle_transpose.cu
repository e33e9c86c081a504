// arch: sm_80
// why: XOR with the row number permutes the columns of that row, so every thread stores to a distinct in-range word.
#include <cuda_runtime.h>

struct SwizzledTile {
  float data[32 * 32];
  __device__ float& operator()(int row, int col) { return data[row * 32 + (col ^ row)]; }
};

// blockDim = (32, 8); each block walks down one strip of 32 columns.
__global__ void transpose_strip(const float* in, float* out, size_t rows, size_t cols) {
  __shared__ SwizzledTile tile;
  const int tx = threadIdx.x;
  const size_t c0 = (size_t)blockIdx.x * 32;
  for (size_t r0 = 0; r0 < rows; r0 += 32) {
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
      if (r0 + y < rows && c0 + tx < cols) tile(y, tx) = in[(r0 + y) * cols + c0 + tx];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += blockDim.y)
      if (c0 + y < cols && r0 + tx < rows) out[(c0 + y) * rows + r0 + tx] = tile(tx, y);
    __syncthreads();
  }
}

int main() {
  const size_t rows = 70, cols = 50;
  float *in, *out;
  cudaMalloc(&in, rows * cols * sizeof(float));
  cudaMalloc(&out, rows * cols * sizeof(float));
  cudaMemset(in, 0x3c, rows * cols * sizeof(float));
  transpose_strip<<<(cols + 31) / 32, dim3(32, 8)>>>(in, out, rows, cols);
  return cudaDeviceSynchronize() != cudaSuccess;
}
