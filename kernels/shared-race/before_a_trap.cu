// arch: sm_80
// why: The kernel traps in the end, and races before that.
__global__ void mirror(int *data, int mode) {
  __shared__ int row[64];
  row[threadIdx.x] = threadIdx.x;  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = row[63 - threadIdx.x];  // expect: shared-race
#ifndef FIXED
  if (mode == 1) __trap();
#endif
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data, 1);
  return cudaDeviceSynchronize() != cudaSuccess;
}
