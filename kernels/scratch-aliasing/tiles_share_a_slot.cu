// arch: sm_80
// why: Each tile syncs only itself, and all of them pass their value through one slot.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

template <class Group>
__device__ float broadcast(const Group &group, float value, float &slot) {
  if (group.thread_rank() == 0) slot = value;  // expect: scratch-aliasing
  group.sync();
  return slot;  // expect: scratch-aliasing
}

__global__ void spread(float *data) {
  __shared__ float slots[4];
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
#ifdef FIXED
  float &slot = slots[tile.meta_group_rank()];
#else
  float &slot = slots[0];
#endif
  data[threadIdx.x] = broadcast(tile, data[threadIdx.x], slot);  // expect: scratch-aliasing
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  spread<<<1, 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
