// arch: sm_80
// why: Block 0 zeroes the bias gradient while the other blocks already add to it; its barrier holds back only its own threads.
#include "../checking.cuh"

constexpr int kRowsPerBlock = 8;

__global__ void bias_backward(float* grad_bias, const float* grad_out, int rows, int cols) {
#ifndef FIXED
  if (blockIdx.x == 0 && blockIdx.y == 0)
    for (int c = threadIdx.x; c < cols; c += blockDim.x) grad_bias[c] = 0.f;  // expect: global-race
  __syncthreads();
#endif
  const size_t col = size_t(blockIdx.x) * blockDim.x + threadIdx.x, first = size_t(blockIdx.y) * kRowsPerBlock;
  if (col >= cols) return;
  float sum = 0.f;
  for (size_t r = first; r < first + kRowsPerBlock && r < rows; ++r) sum += grad_out[r * cols + col];
  atomicAdd(grad_bias + col, sum);  // expect: global-race
}

void bias_gradient(float* grad_bias, const float* grad_out, int rows, int cols, cudaStream_t stream) {
#ifdef FIXED
  cudaMemsetAsync(grad_bias, 0, cols * sizeof(float), stream);
#endif
  const dim3 grid((cols + 255) / 256, (rows + kRowsPerBlock - 1) / kRowsPerBlock);
  bias_backward<<<grid, 256, 0, stream>>>(grad_bias, grad_out, rows, cols);
}

int main() {
  const int rows = 20, cols = 128256;  // a language model's output layer
  std::vector<float> grad_out(rows * cols), want(cols);
  for (size_t i = 0; i < grad_out.size(); ++i) want[i % cols] += grad_out[i] = 1 + i % 13;
  float* grad_bias = upload(std::vector<float>(cols, 7.f));
  bias_gradient(grad_bias, upload(grad_out), rows, cols, 0);
  return check(grad_bias, want);
}
