// arch: sm_80
// why: Nothing separates the reads of one k-tile from the stores of the next, so a fast warp overwrites operands that a slow warp still needs.
#include <cuda_runtime.h>

// C = A * B^T with A (m x k) and B (n x k), both row-major.
template <int T>
__global__ void gemm_nt(const float* a, const float* b, float* c, size_t m, size_t n, size_t k) {
  __shared__ float as[T][T + 1], bs[T][T + 1];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const size_t row0 = (size_t)blockIdx.y * T, col0 = (size_t)blockIdx.x * T;
  auto fetch = [k](const float* p, size_t r, size_t rows, size_t kk) {
    return r < rows && kk < k ? p[r * k + kk] : 0.f;
  };
  float acc = 0.f;
  for (size_t k0 = 0; k0 < k; k0 += T) {
    as[ty][tx] = fetch(a, row0 + ty, m, k0 + tx);  // expect: shared-race
    bs[ty][tx] = fetch(b, col0 + ty, n, k0 + tx);  // expect: shared-race
    __syncthreads();
#pragma unroll
    for (int j = 0; j < T; ++j) acc += as[ty][j] * bs[tx][j];  // expect: shared-race
#ifdef FIXED
    __syncthreads();
#endif
  }
  if (row0 + ty < m && col0 + tx < n) c[(row0 + ty) * n + col0 + tx] = acc;
}

int main() {
  const size_t m = 32, n = 32, k = 64;
  float *a, *b, *c;
  cudaMalloc(&a, m * k * sizeof(float));
  cudaMalloc(&b, n * k * sizeof(float));
  cudaMalloc(&c, m * n * sizeof(float));
  cudaMemset(a, 0x3c, m * k * sizeof(float));
  cudaMemset(b, 0x3d, n * k * sizeof(float));
  gemm_nt<16><<<dim3(2, 2), dim3(16, 16)>>>(a, b, c, m, n, k);
  return cudaDeviceSynchronize() != cudaSuccess;
}
