// arch: sm_80
// why: All 32 lanes shuffle with a mask that names 16.
__global__ void pair_sums(int *data) {
  int sum = data[threadIdx.x];
#ifdef FIXED
  const unsigned mask = 0xffffu << (threadIdx.x & 16);
#else
  const unsigned mask = 0xffffu;
#endif
  sum += __shfl_xor_sync(mask, sum, 1);  // expect: barrier-divergence
  sum += __shfl_xor_sync(mask, sum, 2);
  data[threadIdx.x] = sum;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  pair_sums<<<1, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
