// arch: sm_80
// why: The grid barrier also orders the block, so it must stand between the write and the read.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void mirror(float *data) {
  __shared__ float row[64];
  const cg::grid_group grid = cg::this_grid();
  grid.sync();
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  grid.sync();
#endif
  data[64 + grid.thread_rank()] = row[63 - threadIdx.x];  // expect: shared-race
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  void *arguments[] = {&data};
  cudaLaunchCooperativeKernel(reinterpret_cast<void *>(mirror), 2, 64, arguments);
  return cudaDeviceSynchronize() != cudaSuccess;
}
