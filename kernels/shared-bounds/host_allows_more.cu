// arch: sm_80
// why: The host lets 768 taps through, and the table holds 512.
// needs its launch: the limit is the host's
__global__ void stage_taps(int *data, int taps) {
  __shared__ int table[512];
  for (int i = threadIdx.x; i < taps; i += 64) table[i] = data[i];  // expect: shared-bounds
  __syncthreads();
  data[threadIdx.x] = table[0];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
#ifdef FIXED
  if (argc > 512) return 1;
#else
  if (argc > 768) return 1;
#endif
  stage_taps<<<1, 64>>>(data, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
