// arch: sm_80
// why: A tile of 16 threads waits only for itself, and the read reaches into the next one.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void shift(float *data) {
  __shared__ float row[128];
  const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  const unsigned first = tile.meta_group_rank() * 16;
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
  tile.sync();
#ifdef FIXED
  data[threadIdx.x] = row[first + (tile.thread_rank() + 1) % 16];
#else
  data[threadIdx.x] = row[(first + tile.thread_rank() + 1) % 128];  // expect: shared-race
#endif
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  shift<<<1, 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
