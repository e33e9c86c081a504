// arch: sm_80
// why: With fewer than 64 values there is no whole chunk, and the only barrier is in the loop.
// needs its launch: only the host's division gives zero
__global__ void offset_chunks(int *data, int chunks) {
  __shared__ int offsets[64];
  offsets[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  for (int chunk = 0; chunk < chunks; ++chunk) __syncthreads();
  data[threadIdx.x] = offsets[63 - threadIdx.x];  // expect: shared-race
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  offset_chunks<<<1, 64>>>(data, argc / 64);
  return cudaDeviceSynchronize() != cudaSuccess;
}
