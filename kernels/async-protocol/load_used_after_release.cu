// arch: sm_90a
// why: The values are first used after the stage is released, so the refill can overtake their loads.
// needs its launch: the roles are those of 64 threads
#include "../hopper.cuh"

constexpr int kRows = 8, kCols = 32;

__global__ void column_sums(float *sums, const CUtensorMap *x, int tiles) {
  __shared__ alignas(128) float tile[kRows][kCols];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) mbar_init(&full, 1), mbar_init(&empty, 32), fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 32) {
    for (int t = 0; t < tiles; ++t) {
      mbar_wait(&empty, (t & 1) ^ 1);
      mbar_arrive_expect_tx(&full, sizeof tile);
      tma_load(tile, x, 0, t * kRows, &full);  // expect: async-protocol
    }
  } else if (threadIdx.x < 32) {
    float sum = 0.f;
    for (int t = 0; t < tiles; ++t) {
      mbar_wait(&full, t & 1);
      float column[kRows];
      for (int r = 0; r < kRows; ++r) column[r] = tile[r][threadIdx.x];
#ifdef FIXED
      fence_proxy_async();
#endif
      mbar_arrive(&empty);
      for (int r = 0; r < kRows; ++r) sum += column[r];
    }
    sums[threadIdx.x] = sum;
  }
}

int main() {
  const int tiles = 6;
  const CUtensorMap map = float_map(upload(std::vector<float>(tiles * kRows * kCols, 1.f)), tiles * kRows, kCols, kRows, kCols);
  CUtensorMap *copy;
  cudaMalloc(&copy, sizeof map);
  cudaMemcpy(copy, &map, sizeof map, cudaMemcpyHostToDevice);
  float *sums = upload(std::vector<float>(kCols));
  column_sums<<<1, 64>>>(sums, copy, tiles);
  return check(sums, std::vector<float>(kCols, tiles * kRows));
}
