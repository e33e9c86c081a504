// arch: sm_80
// why: The steps of the tree have no barrier, and a launch helper picks the block size at run time.

__global__ void sum(float *data) {
  extern __shared__ float partial[];
  const unsigned t = threadIdx.x;
  partial[t] = data[t];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];  // expect: shared-race
#ifdef FIXED
    __syncthreads();
#endif
  }
  if (t == 0) data[0] = partial[0];
}

void launchSum(float *data, int columns) {
  int threads = 32;
  while (threads < columns && threads < 256) threads *= 2;
  sum<<<1, threads, threads * sizeof(float)>>>(data);
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  launchSum(data, 200);
  return cudaDeviceSynchronize() != cudaSuccess;
}
