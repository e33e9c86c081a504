// arch: sm_90
// why: The wait parity flips on every tile, although each stage's mbarrier advances only once per trip round the ring.
#include <cstdint>
#include <cstdio>
#include <vector>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
constexpr int kStages = 2, kWidth = 256, kBlocks = 32;

__global__ void column_sum(int* out, const int* in, int tiles) {
  __shared__ alignas(16) int ring[kStages][kWidth];
  __shared__ uint64_t full[kStages];
  const int* src = in + size_t(blockIdx.x) * tiles * kWidth;
  auto fetch = [&](int t) {
    const int s = t % kStages;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof ring[s]);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, ring[s], src + size_t(t) * kWidth, sizeof ring[s], &full[s]);
  };
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) ptx::mbarrier_init(&full[s], 1);
    ptx::fence_proxy_async();
    for (int t = 0; t < kStages && t < tiles; ++t) fetch(t);
  }
  __syncthreads();
  int sum = 0;
  for (int t = 0; t < tiles; ++t) {
#ifdef FIXED
    const uint32_t parity = (t / kStages) & 1;
#else
    const uint32_t parity = t & 1;  // expect: async-protocol
#endif
    while (!ptx::mbarrier_try_wait_parity(&full[t % kStages], parity)) {}  // expect: async-protocol
    sum += ring[t % kStages][threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0 && t < tiles - kStages) fetch(t + kStages);
  }
  out[size_t(blockIdx.x) * kWidth + threadIdx.x] = sum;
}

int main() {
  const int tiles = 12;
  std::vector<int> host(kBlocks * tiles * kWidth), got(kBlocks * kWidth), want(got.size());
  for (size_t i = 0; i < host.size(); ++i) want[i / (tiles * kWidth) * kWidth + i % kWidth] += host[i] = i % 1009;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  column_sum<<<kBlocks, kWidth>>>(out, in, tiles);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != want[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
