// arch: sm_80
// why: row * stride is a 32-bit product, so rows that start past 2^31 elements get a wrapped offset.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include <cuda_fp16.h>

__global__ void row_gain(__half* x, float gain, int cols, int stride) {
  const int row = blockIdx.x;
  const int col = blockIdx.y * blockDim.x + threadIdx.x;
  if (col >= cols) return;
#ifdef FIXED
  __half* line = x + static_cast<int64_t>(row) * stride;
#else
  __half* line = x + row * stride;  // expect: stride-overflow
#endif
  line[col] = __float2half(__half2float(line[col]) * gain + 1.0f);
}

void launch_row_gain(__half* x, float gain, int rows, int cols, int stride) {
  dim3 grid(rows, (cols - 1) / 512 + 1);
  row_gain<<<grid, 512>>>(x, gain, cols, stride);
}

int main(int argc, char** argv) {
  const int rows = argc > 1 ? atoi(argv[1]) : 560000;
  const int cols = argc > 2 ? atoi(argv[2]) : 4096;
  const size_t count = size_t(rows) * cols;
  __half* x;
  if (cudaMalloc(&x, count * sizeof(__half))) return 3;
  cudaMemset(x, 0x3c, count * sizeof(__half));  // 1.0586 in every element
  launch_row_gain(x, 2.0f, rows, cols, cols);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<__half> last(cols);
  cudaMemcpy(last.data(), x + count - cols, cols * sizeof(__half), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (__half v : last) bad += __half2float(v) != 3.1171875f;
  printf("%d wrong\n", bad);
  return bad != 0;
}
