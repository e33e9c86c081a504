// arch: sm_90
// why: There is no closing cluster.sync, but the split arrive and wait keep every block alive until its peers have read its total.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1  // exposes cluster_group under clang
#include <cooperative_groups.h>
#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kRanks = 2, kThreads = 256, kRow = kRanks * kThreads, kRows = 64;

__global__ void __cluster_dims__(kRanks, 1, 1) subtract_mean(int* out, const int* in) {
  __shared__ int total;
  cg::cluster_group cluster = cg::this_cluster();
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  const size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x;
  const int value = in[i];
  const int warp_sum = __reduce_add_sync(0xffffffffu, value);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, warp_sum);
  cluster.sync();
  int sum = 0;
  for (int r = 0; r < kRanks; ++r) sum += *cluster.map_shared_rank(&total, r);
  auto token = cluster.barrier_arrive();
  out[i] = value - sum / kRow;
  cluster.barrier_wait(std::move(token));
}

int main() {
  std::vector<int> host(kRows * kRow), got(host.size()), sums(kRows);
  for (size_t i = 0; i < host.size(); ++i) sums[i / kRow] += host[i] = i % 1009;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  subtract_mean<<<kRows * kRanks, kThreads>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != host[i] - sums[i / kRow] / kRow;
  printf("%d wrong\n", bad);
  return bad != 0;
}
