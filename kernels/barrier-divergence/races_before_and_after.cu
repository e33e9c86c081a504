// arch: sm_80
// why: A skipped barrier excuses the race around it, and neither the one before the branch nor the one after the threads have met again.
__global__ void stages(int *data) {
  __shared__ int before[64], around[64], after[64];
  before[threadIdx.x] = threadIdx.x;  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  around[threadIdx.x] = before[63 - threadIdx.x];  // expect: shared-race
#ifndef FIXED
  if (threadIdx.x < 32)
#endif
  {
    data[64 + threadIdx.x] = 1;
    __syncthreads();  // expect: barrier-divergence
  }
  const int value = around[63 - threadIdx.x];
  __syncthreads();
  after[threadIdx.x] = value + threadIdx.x;  // expect: shared-race #2
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = after[63 - threadIdx.x];  // expect: shared-race #2
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stages<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
