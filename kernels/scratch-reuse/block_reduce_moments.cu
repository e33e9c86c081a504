// arch: sm_80
// why: The second cub::BlockReduce starts storing warp totals into the TempStorage while thread 0 may still be reading those of the first.
#include <cuda_runtime.h>
#include <cub/block/block_reduce.cuh>

// Mean and inverse standard deviation of each row.
template <int BLOCK>
__global__ void row_moments(const float* x, float2* stats, size_t width, float eps) {
  using Reduce = cub::BlockReduce<float, BLOCK>;
  __shared__ typename Reduce::TempStorage storage;
  const float* row = x + blockIdx.x * width;
  float s1 = 0.f, s2 = 0.f;
  for (size_t c = threadIdx.x; c < width; c += BLOCK) {
    s1 += row[c];
    s2 += row[c] * row[c];
  }
  const float sum = Reduce(storage).Sum(s1);  // expect: scratch-reuse
#ifdef FIXED
  __syncthreads();
#endif
  const float sum_sq = Reduce(storage).Sum(s2);  // expect: scratch-reuse
  if (threadIdx.x == 0) {
    const float mean = sum / width;
    stats[blockIdx.x] = make_float2(mean, rsqrtf(fmaxf(sum_sq / width - mean * mean, 0.f) + eps));
  }
}

int main() {
  const size_t rows = 3, width = 1000;
  float* x;
  float2* stats;
  cudaMalloc(&x, rows * width * sizeof(float));
  cudaMalloc(&stats, rows * sizeof(float2));
  cudaMemset(x, 0x3c, rows * width * sizeof(float));
  row_moments<256><<<rows, 256>>>(x, stats, width, 1e-5f);
  return cudaDeviceSynchronize() != cudaSuccess;
}
