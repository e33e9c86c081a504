// arch: sm_80
// why: The guard lets a level of 32 through, and there are 32 flags.
__global__ void mark_levels(int *data) {
  __shared__ int seen[32];
  if (threadIdx.x < 32) seen[threadIdx.x] = 0;
  __syncthreads();
  const unsigned level = data[threadIdx.x] + 32;
#ifdef FIXED
  if (level < 32)
#else
  if (level <= 32)
#endif
    atomicOr(&seen[level], 1);  // expect: shared-bounds
  __syncthreads();
  if (threadIdx.x < 32) data[threadIdx.x] = seen[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mark_levels<<<1, 96>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
