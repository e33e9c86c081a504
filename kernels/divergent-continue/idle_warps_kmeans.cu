// arch: sm_80
// why: Warps without a point help to stage the centroids and then continue past the closing barrier, so they stage the next batch while the busy warps still read this one.
#include <cuda_runtime.h>
#include <float.h>

constexpr int kDim = 32, kBatch = 8;

__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  return v;
}

// blockDim = (32, kBatch): one warp per point. k is a multiple of kBatch.
__global__ void nearest_centroid(const float* points, const float* centroids, int* label, size_t n, int k) {
  __shared__ float staged[kBatch][kDim];
  const int lane = threadIdx.x, warp = threadIdx.y;
  const size_t p = (size_t)blockIdx.x * kBatch + warp;
  const float mine = p < n ? points[p * kDim + lane] : 0.f;
  float best = FLT_MAX;
  int best_id = 0;
  for (int c0 = 0; c0 < k; c0 += kBatch) {
    staged[warp][lane] = centroids[((size_t)c0 + warp) * kDim + lane];  // expect: divergent-continue
    __syncthreads();
#ifndef FIXED
    if (p >= n) continue;  // expect: divergent-continue
#endif
    for (int c = 0; c < kBatch; ++c) {
      const float diff = mine - staged[c][lane];  // expect: divergent-continue
      const float dist = warp_sum(diff * diff);
      if (dist < best) best = dist, best_id = c0 + c;
    }
    __syncthreads();
  }
  if (p < n && lane == 0) label[p] = best_id;
}

int main() {
  const size_t n = 13;
  const int k = 32;
  float *points, *centroids;
  int* label;
  cudaMalloc(&points, n * kDim * sizeof(float));
  cudaMalloc(&centroids, k * kDim * sizeof(float));
  cudaMalloc(&label, n * sizeof(int));
  cudaMemset(points, 0x3c, n * kDim * sizeof(float));
  cudaMemset(centroids, 0x3d, k * kDim * sizeof(float));
  nearest_centroid<<<2, dim3(32, kBatch)>>>(points, centroids, label, n, k);
  return cudaDeviceSynchronize() != cudaSuccess;
}
