// arch: sm_80
// why: The table of slots is no permutation.

__global__ void permute(float *data) {
#ifdef FIXED
  static constexpr unsigned char kSlots[4] = {2, 0, 3, 1};
#else
  static constexpr unsigned char kSlots[4] = {2, 0, 2, 1};
#endif
  __shared__ float row[64];
  row[threadIdx.x / 4 * 4 + kSlots[threadIdx.x % 4]] = data[threadIdx.x];  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = row[threadIdx.x];
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  permute<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
