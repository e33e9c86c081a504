// arch: sm_80
// why: The index in the grid is used for the block's own array.
// needs its launch: a grid of one block would be right
__global__ void stage(int *data, int n) {
  __shared__ int part[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
#ifdef FIXED
  if (i < n) part[threadIdx.x] = data[i];
#else
  if (i < n) part[i] = data[i];  // expect: shared-bounds
#endif
  __syncthreads();
  if (i < n) data[i] = part[0];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage<<<(argc + 163) / 64, 64>>>(data, argc + 100);
  return cudaDeviceSynchronize() != cudaSuccess;
}
