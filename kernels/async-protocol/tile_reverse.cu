// arch: sm_90
// why: The mbarrier is initialised for one arrival per thread, but only the thread that issues the copy arrives.
#include <cstdint>
#include <cstdio>
#include <vector>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
constexpr int kTile = 256, kBlocks = 32;

__global__ void tile_reverse(int* out, const int* in) {
  __shared__ alignas(16) int tile[kTile];
  __shared__ uint64_t loaded;
  const size_t base = size_t(blockIdx.x) * kTile;
  if (threadIdx.x == 0) {
#ifdef FIXED
    ptx::mbarrier_init(&loaded, 1);
#else
    ptx::mbarrier_init(&loaded, kTile);  // expect: async-protocol
#endif
    ptx::fence_proxy_async();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &loaded, sizeof tile);  // expect: async-protocol
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in + base, sizeof tile, &loaded);
  }
  while (!ptx::mbarrier_try_wait_parity(&loaded, 0)) {}  // expect: async-protocol
  out[base + threadIdx.x] = tile[kTile - 1 - threadIdx.x];
}

int main() {
  std::vector<int> host(kBlocks * kTile), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i + 1;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  tile_reverse<<<kBlocks, kTile>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != host[i ^ (kTile - 1)];
  printf("%d wrong\n", bad);
  return bad != 0;
}
