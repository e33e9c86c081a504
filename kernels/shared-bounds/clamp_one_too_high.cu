// arch: sm_80
// why: The clamp lets a level of 32 through, and there are 32 counters.
__global__ void count_levels(int *data) {
  __shared__ int counts[32];
  if (threadIdx.x < 32) counts[threadIdx.x] = 0;
  __syncthreads();
#ifdef FIXED
  const int level = min(max(data[threadIdx.x] + 99, 0), 31);
#else
  const int level = min(max(data[threadIdx.x] + 99, 0), 32);
#endif
  atomicAdd(&counts[level], 1);  // expect: shared-bounds
  __syncthreads();
  if (threadIdx.x < 32) data[threadIdx.x] = counts[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  count_levels<<<1, 96>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
