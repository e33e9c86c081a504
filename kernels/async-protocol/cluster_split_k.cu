// arch: sm_90
// why: The other blocks of the cluster exit while rank 0 may still be reading their partial sums.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1  // exposes cluster_group under clang
#include <cooperative_groups.h>
#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kSplit = 4, kWidth = 128, kDepth = 8, kClusters = 256;

__global__ void __cluster_dims__(kSplit, 1, 1) split_k_sum(int* out, const int* in) {
  __shared__ int partial[kWidth];
  cg::cluster_group cluster = cg::this_cluster();
  const int* slab = in + size_t(blockIdx.x) * kDepth * kWidth;
  int acc = 0;
  for (int k = 0; k < kDepth; ++k) acc += slab[k * kWidth + threadIdx.x];
  partial[threadIdx.x] = acc;
  cluster.sync();
  if (cluster.block_rank() == 0) {
    for (int r = 1; r < kSplit; ++r) acc += cluster.map_shared_rank(partial, r)[threadIdx.x];  // expect: async-protocol
    out[size_t(blockIdx.x / kSplit) * kWidth + threadIdx.x] = acc;
  }
#ifdef FIXED
  cluster.sync();
#endif
}  // expect: async-protocol

int main() {
  constexpr int kPerCluster = kSplit * kDepth * kWidth;
  std::vector<int> host(kClusters * kPerCluster), got(kClusters * kWidth), want(got.size());
  for (size_t i = 0; i < host.size(); ++i) want[i / kPerCluster * kWidth + i % kWidth] += host[i] = i % 1009;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  split_k_sum<<<kClusters * kSplit, kWidth>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != want[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
