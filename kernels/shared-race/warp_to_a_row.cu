// arch: sm_80
// why: Each row of the block is one warp, though its lanes step through their slots 16 at a time.
__global__ void __launch_bounds__(128) row_sums(int *data) {
  __shared__ int sums[8];
  int sum = 0;
  for (int i = threadIdx.x; i < 256; i += 16) sum += data[threadIdx.y * 256 + i];
  if (threadIdx.y % 2 == 0) {
    for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
    if (threadIdx.x == 0) sums[threadIdx.y] = sum;
  }
  __syncthreads();
  data[4096 + threadIdx.y * 32 + threadIdx.x] = sums[0];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  row_sums<<<1, dim3(32, 4)>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
