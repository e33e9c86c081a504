// arch: sm_80
// why: Only the tile of A is padded with zeros; when k is under one tile, unwritten rows of B's tile enter the dot product, and 0 * NaN is NaN.
// needs its launch: only some sizes leave a tile short
#include "poison.cuh"

constexpr int kTile = 16;

__global__ void tiled_gemm(float* c, const float* a, const float* b, int m, int n, int k) {
  __shared__ float as[kTile][kTile], bs[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const size_t row = size_t(blockIdx.y) * kTile + ty, col = size_t(blockIdx.x) * kTile + tx;
  float acc = 0.f;
  for (size_t k0 = 0; k0 < k; k0 += kTile) {
    as[ty][tx] = row < m && k0 + tx < k ? a[row * k + k0 + tx] : 0.f;
    if (k0 + ty < k && col < n) bs[ty][tx] = b[(k0 + ty) * n + col];
#ifdef FIXED
    else bs[ty][tx] = 0.f;
#endif
    __syncthreads();
    for (int p = 0; p < kTile; ++p) acc += as[ty][p] * bs[p][tx];  // expect: uninitialized-shared
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = acc;  // expect: uninitialized-shared
}

void gemm(float* c, const float* a, const float* b, int m, int n, int k) {
  tiled_gemm<<<dim3((n + kTile - 1) / kTile, (m + kTile - 1) / kTile), dim3(kTile, kTile)>>>(c, a, b, m, n, k);
}

int main() {
  poison_shared_memory();
  const int m = 50, n = 70, k = 8;  // a LoRA up-projection of rank 8
  std::vector<float> a(m * k), b(k * n), want(m * n);
  for (size_t i = 0; i < a.size(); ++i) a[i] = i % 7;
  for (size_t i = 0; i < b.size(); ++i) b[i] = i % 11;
  for (int i = 0; i < m * n; ++i)
    for (int p = 0; p < k; ++p) want[i] += a[i / n * k + p] * b[p * n + i % n];
  float* c = upload(std::vector<float>(want.size()));
  gemm(c, upload(a), upload(b), m, n, k);
  return check(c, want);
}
