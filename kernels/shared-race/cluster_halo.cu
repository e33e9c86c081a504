// arch: sm_90
// why: Halo cells are written into the neighbours' shared memory, but only a block-level barrier precedes the reads.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE 1  // exposes cluster_group under clang
#include <cooperative_groups.h>
#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;
constexpr int kRanks = 4, kCells = 256, kRing = kRanks * kCells, kClusters = 64;

__global__ void __cluster_dims__(kRanks, 1, 1) periodic_laplacian(int* out, const int* in) {
  __shared__ int u[kCells + 2];
  cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), t = threadIdx.x;
  const size_t i = size_t(blockIdx.x) * kCells + t;
  cluster.sync();
  const int value = in[i];
  u[t + 1] = value;
  if (t == 0) cluster.map_shared_rank(u, (rank + kRanks - 1) % kRanks)[kCells + 1] = value;  // expect: shared-race
  if (t == kCells - 1) cluster.map_shared_rank(u, (rank + 1) % kRanks)[0] = value;  // expect: shared-race
#ifdef FIXED
  cluster.sync();
#else
  __syncthreads();
#endif
  out[i] = u[t] - 2 * u[t + 1] + u[t + 2];  // expect: shared-race
  cluster.sync();
}

int main() {
  std::vector<int> host(kClusters * kRing), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i * i % 1013 + 1;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  periodic_laplacian<<<kClusters * kRanks, kCells>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    const int* ring = &host[i / kRing * kRing];
    bad += got[i] != ring[(i + kRing - 1) % kRing] - 2 * host[i] + ring[(i + 1) % kRing];
  }
  printf("%d wrong\n", bad);
  return bad != 0;
}
