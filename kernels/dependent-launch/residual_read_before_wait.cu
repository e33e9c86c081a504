// arch: sm_90a
// why: No launch is in sight, but what the kernel updates in place is no constant that could be fetched early.
__global__ void add_residual(float *residual, const float *branch, const float *gains) {
  const float gain = gains[threadIdx.x];
#ifdef FIXED
  cudaGridDependencySynchronize();
#endif
  const float before = residual[threadIdx.x];  // expect: dependent-launch
  cudaGridDependencySynchronize();
  residual[threadIdx.x] = before + gain * branch[threadIdx.x];
}
