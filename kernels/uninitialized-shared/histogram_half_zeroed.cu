// arch: sm_80
// why: Each thread zeroes one bin, but there are 256 bins and 128 threads, so the upper bins count up from garbage.
// needs its launch: a block of 256 threads clears all bins
#include <algorithm>
#include "poison.cuh"

constexpr int kBins = 256;

__global__ void luma_histogram(unsigned* histogram, const unsigned char* luma, size_t n) {
  __shared__ unsigned bins[kBins];
#ifdef FIXED
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) bins[b] = 0;
#else
  if (threadIdx.x < kBins) bins[threadIdx.x] = 0;
#endif
  __syncthreads();
  for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += size_t(gridDim.x) * blockDim.x)
    atomicAdd(&bins[luma[i]], 1u);  // expect: uninitialized-shared
  __syncthreads();
  for (int b = threadIdx.x; b < kBins; b += blockDim.x) atomicAdd(&histogram[b], bins[b]);  // expect: uninitialized-shared
}

void measure_exposure(unsigned* histogram, const unsigned char* luma, size_t n) {
  cudaMemset(histogram, 0, kBins * sizeof(unsigned));
  luma_histogram<<<std::min<size_t>(n / 2048 + 1, 256), 128>>>(histogram, luma, n);
}

int main() {
  poison_shared_memory();
  std::vector<unsigned char> luma(320 * 240);
  std::vector<unsigned> want(kBins);
  for (size_t i = 0; i < luma.size(); ++i) ++want[luma[i] = i * i / 7 % kBins];
  unsigned* histogram = upload(std::vector<unsigned>(kBins));
  measure_exposure(histogram, upload(luma), luma.size());
  return check(histogram, want);
}
