// arch: sm_80
// why: Values are clamped to the range from -1 to 63, and the bins start at 0.
__global__ void count_levels(int *data) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
#ifdef FIXED
  const int bin = min(max(data[threadIdx.x], 0), 63);
#else
  const int bin = min(max(data[threadIdx.x], -1), 63);
#endif
  atomicAdd(&bins[bin], 1);  // expect: shared-bounds
  __syncthreads();
  data[threadIdx.x] = bins[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  count_levels<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
