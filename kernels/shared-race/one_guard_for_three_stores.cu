// arch: sm_80
// why: All threads store the three limits, which one should. That is one fault.
__global__ void set_limits(int *data) {
  __shared__ int low, high, step;
#ifdef FIXED
  if (threadIdx.x == 0)
#endif
  {
    low = data[threadIdx.x] + threadIdx.x;  // expect: shared-race
    high = data[threadIdx.x + 1] + threadIdx.x;  // expect: shared-race
    step = data[threadIdx.x + 2] + threadIdx.x;  // expect: shared-race
  }
  __syncthreads();
  data[threadIdx.x] = low + high + step;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  set_limits<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
