// arch: sm_90a
// why: Only the consumers wait for the kernel before, and the producer's first wait for a free stage passes at once.
// needs its launch: the predecessor is the host's
#include "../hopper.cuh"

constexpr int kRows = 8, kCols = 32, kTiles = 4;

__global__ void fill(float *x) {
  cudaTriggerProgrammaticLaunchCompletion();
  for (const long long start = clock64(); clock64() - start < 2000000;) {}
  for (int i = threadIdx.x; i < kTiles * kRows * kCols; i += 32) x[i] = 1.f;
}

__global__ void __launch_bounds__(64) column_sums(float *sums, const __grid_constant__ CUtensorMap x) {
  __shared__ alignas(128) float tile[kRows][kCols];
  __shared__ uint64_t full, empty;
  if (threadIdx.x == 0) mbar_init(&full, 1), mbar_init(&empty, 32), fence_proxy_async();
  __syncthreads();
  if (threadIdx.x == 32) {
#ifdef FIXED
    cudaGridDependencySynchronize();
#endif
    for (int t = 0; t < kTiles; ++t) {
      mbar_wait(&empty, (t & 1) ^ 1);
      mbar_arrive_expect_tx(&full, sizeof tile);
      tma_load(tile, &x, 0, t * kRows, &full);  // expect: dependent-launch
    }
  } else if (threadIdx.x < 32) {
    cudaGridDependencySynchronize();
    float sum = 0.f;
    for (int t = 0; t < kTiles; ++t) {
      mbar_wait(&full, t & 1);
      for (int r = 0; r < kRows; ++r) sum += tile[r][threadIdx.x];
      mbar_arrive(&empty);
    }
    sums[threadIdx.x] = sum;
  }
}

void run(float *sums, float *x) {
  const CUtensorMap map = float_map(x, kTiles * kRows, kCols, kRows, kCols);
  cudaLaunchAttribute overlap;
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(1), dim3(64), 0, 0, &overlap, 1};
  fill<<<1, 32>>>(x);
  cudaLaunchKernelEx(&config, column_sums, sums, map);
}

int main() {
  float *sums = upload(std::vector<float>(kCols));
  // The first pass loads the kernels, which keeps them from overlapping.
  for (int pass = 0; pass < 2; ++pass) run(sums, upload(std::vector<float>(kTiles * kRows * kCols)));
  return check(sums, std::vector<float>(kCols, kTiles * kRows));
}
