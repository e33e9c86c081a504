// arch: sm_90
// why: Remote stores may complete before the receiver's arrive.expect_tx and drive the tx-count negative, but the phase cannot end until that arrival.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1  // exposes cluster_group under clang
#include <cooperative_groups.h>
#include <cstdint>
#include <cstdio>
#include <vector>
#include <cuda/ptx>

namespace cg = cooperative_groups;
namespace ptx = cuda::ptx;
constexpr int kRanks = 4, kThreads = 256, kClusters = 32;

__global__ void __cluster_dims__(kRanks, 1, 1) add_previous_rank(int* out, const int* in) {
  __shared__ int inbox[kThreads];
  __shared__ uint64_t received;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&received, 1);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  }
  cluster.sync();
  const size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x;
  const int mine = in[i];
  const unsigned next = (cluster.block_rank() + 1) % kRanks;
  ptx::st_async(cluster.map_shared_rank(&inbox[threadIdx.x], next), mine, cluster.map_shared_rank(&received, next));
  if (threadIdx.x == 0)
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cluster, ptx::space_shared, &received, sizeof inbox);
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &received, 0)) {}
  out[i] = mine + inbox[threadIdx.x];
  cluster.sync();
}

int main() {
  constexpr int kSpan = kRanks * kThreads;
  std::vector<int> host(kClusters * kSpan), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i + 1;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  add_previous_rank<<<kClusters * kRanks, kThreads>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != host[i] + host[i / kSpan * kSpan + (i + kSpan - kThreads) % kSpan];
  printf("%d wrong\n", bad);
  return bad != 0;
}
