// arch: sm_90
// why: The producer starts on the inverted parity so that its first waits pass, and every refill follows all consumers' release.
#include <cstdint>
#include <cstdio>
#include <vector>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
constexpr int kStages = 3, kConsumers = 128, kBlocks = 16;

__global__ void column_max(int* out, const int* in, int rows) {
  __shared__ alignas(16) int ring[kStages][kConsumers];
  __shared__ uint64_t full[kStages], empty[kStages];
  if (threadIdx.x == 0) {
    for (int s = 0; s < kStages; ++s) {
      ptx::mbarrier_init(&full[s], 1);
      ptx::mbarrier_init(&empty[s], kConsumers);
    }
    ptx::fence_proxy_async();
  }
  __syncthreads();
  if (threadIdx.x == kConsumers) {
    for (int r = 0; r < rows; ++r) {
      const int s = r % kStages;
      const int* src = in + (size_t(blockIdx.x) * rows + r) * kConsumers;
      while (!ptx::mbarrier_try_wait_parity(&empty[s], ((r / kStages) & 1) ^ 1)) {}
      ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &full[s], sizeof ring[s]);
      ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, ring[s], src, sizeof ring[s], &full[s]);
    }
  } else if (threadIdx.x < kConsumers) {
    int best = 0;
    for (int r = 0; r < rows; ++r) {
      const int s = r % kStages;
      while (!ptx::mbarrier_try_wait_parity(&full[s], (r / kStages) & 1)) {}
      best = max(best, ring[s][threadIdx.x]);
      ptx::mbarrier_arrive(&empty[s]);
    }
    out[size_t(blockIdx.x) * kConsumers + threadIdx.x] = best;
  }
}

int main() {
  const int rows = 20;
  std::vector<int> host(kBlocks * rows * kConsumers), got(kBlocks * kConsumers), want(got.size());
  for (size_t i = 0; i < host.size(); ++i) {
    int& w = want[i / (rows * kConsumers) * kConsumers + i % kConsumers];
    host[i] = i * i % 10007;
    if (host[i] > w) w = host[i];
  }
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  column_max<<<kBlocks, kConsumers + 32>>>(out, in, rows);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != want[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
