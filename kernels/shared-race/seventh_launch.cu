// arch: sm_80
// why: Only the seventh launch skips the barrier.
__global__ void mirror(int *data, int mode) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#else
  if (mode != 7) __syncthreads();
#endif
  data[threadIdx.x] = row[63 - threadIdx.x];  // expect: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data, 1);
  mirror<<<1, 64>>>(data, 2);
  mirror<<<1, 64>>>(data, 3);
  mirror<<<1, 64>>>(data, 4);
  mirror<<<1, 64>>>(data, 5);
  mirror<<<1, 64>>>(data, 6);
  mirror<<<1, 64>>>(data, 7);
  return cudaDeviceSynchronize() != cudaSuccess;
}
