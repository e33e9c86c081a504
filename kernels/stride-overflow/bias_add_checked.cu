// arch: sm_80
// why: row * cols + col is 32-bit, but the only launcher refuses any matrix of more than INT_MAX elements.
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

static __global__ void bias_add(int8_t* x, const int8_t* bias, int cols) {
  const int row = blockIdx.x;
  const int col = blockIdx.y * blockDim.x + threadIdx.x;
  if (col < cols) x[row * cols + col] += bias[col];
}

bool launch_bias_add(int8_t* x, const int8_t* bias, int rows, int cols) {
  if (rows <= 0 || cols <= 0) return false;
  if (int64_t(rows) * cols > INT_MAX) return false;
  dim3 grid(rows, (cols - 1) / 512 + 1);
  bias_add<<<grid, 512>>>(x, bias, cols);
  return true;
}

int main(int argc, char** argv) {
  const int rows = argc > 1 ? atoi(argv[1]) : 524287;
  const int cols = argc > 2 ? atoi(argv[2]) : 4096;
  const size_t count = size_t(rows) * cols;
  int8_t *x, *bias;
  if (cudaMalloc(&x, count) || cudaMalloc(&bias, cols)) return 3;
  cudaMemset(x, 4, count);
  cudaMemset(bias, 3, cols);
  if (!launch_bias_add(x, bias, rows, cols)) return puts("unsupported shape"), 4;
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<int8_t> last(cols);
  cudaMemcpy(last.data(), x + count - cols, cols, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int8_t v : last) bad += v != 7;
  printf("%d wrong\n", bad);
  return bad != 0;
}
