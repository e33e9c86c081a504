// arch: sm_90
// why: Thread 0 refills a stage as soon as it has finished with it, while other warps may still be reading that stage.
#include <cstdint>
#include <cstdio>
#include <vector>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
constexpr int kStages = 2, kTile = 256, kThreads = 1024, kBlocks = 4;

__global__ void count_below(int* ranks, const int* keys, int tiles) {
  __shared__ alignas(16) int ring[kStages][kTile];
  __shared__ uint64_t full[kStages];
  auto fetch = [&](int t) {
    const int s = t % kStages;
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof ring[s]);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, ring[s], keys + size_t(t) * kTile, sizeof ring[s], &full[s]);  // expect: shared-race
  };
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) ptx::mbarrier_init(&full[s], 1);
    ptx::fence_proxy_async();
    for (int t = 0; t < kStages && t < tiles; ++t) fetch(t);
  }
  __syncthreads();
  const size_t me = size_t(blockIdx.x) * kThreads + threadIdx.x;
  const int mine = keys[me];
  int below = 0;
  for (int t = 0; t < tiles; ++t) {
    const int s = t % kStages;
    while (!ptx::mbarrier_try_wait_parity(&full[s], (t / kStages) & 1)) {}
    for (int j = 0; j < kTile; ++j) below += ring[s][j] < mine;  // expect: shared-race
#ifdef FIXED
    __syncthreads();
#endif
    if (threadIdx.x == 0 && t < tiles - kStages) fetch(t + kStages);  // expect: shared-race
  }
  ranks[me] = below;
}

int main() {
  std::vector<int> host(kBlocks * kThreads), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i * 1237 % host.size();
  int *keys, *ranks;
  cudaMalloc(&keys, host.size() * sizeof(int));
  cudaMemcpy(keys, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&ranks, got.size() * sizeof(int));
  count_below<<<kBlocks, kThreads>>>(ranks, keys, host.size() / kTile);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), ranks, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != host[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
