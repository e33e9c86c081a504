// arch: sm_80
// why: No launch is in sight. The test for the first thread names y and z, which is no sign that the block has them.

__global__ void double_all(float *x, int warps, unsigned *blocks_done) {
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) atomicAdd(blocks_done, 1u);
  if (blockDim.x % 32 != 0) return;
  const int step = gridDim.x * blockDim.x / 32;
  for (int warp = threadIdx.x / 32 + blockDim.x / 32 * blockIdx.x; warp < warps; warp += step)
    x[size_t(warp) * 32 + (threadIdx.x & 31)] *= 2;
}
