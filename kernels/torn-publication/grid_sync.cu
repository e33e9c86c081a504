// arch: sm_80
// why: The grid barrier of cooperative groups releases and acquires.
#include <cooperative_groups.h>

__global__ void rotate(float *out, float *stage) {
  const unsigned i = blockIdx.x * 64 + threadIdx.x;
  stage[i] = i;
  cooperative_groups::this_grid().sync();
  out[i] = stage[(i + 64) % (gridDim.x * 64)];
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  float *stage;
  cudaMalloc(&stage, 1 << 20);
  cudaMemset(stage, 0, 1 << 20);
  void *arguments[] = {&out, &stage};
  cudaLaunchCooperativeKernel(reinterpret_cast<void *>(rotate), 8, 64, arguments);
  return cudaDeviceSynchronize() != cudaSuccess;
}
