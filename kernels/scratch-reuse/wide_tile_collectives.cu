// arch: sm_80
// why: Collectives over a tile of several warps keep their scratch in reserved shared memory and order it themselves.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

__global__ void ranks(int *data) {
  const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
  const int largest = cg::reduce(tile, data[threadIdx.x], cg::greater<int>());
  data[threadIdx.x] = largest + cg::exclusive_scan(tile, data[threadIdx.x]);
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  ranks<<<1, 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
