// arch: sm_80
// partial: unmodelled
// why: The race is over before the call. What follows the call could be ordered by it, and is not reported.
__device__ __noinline__ void wait_for_all() { __syncthreads(); }
__device__ void (*hook)() = wait_for_all;

__global__ void mirror(int *data) {
  __shared__ int row[64], next[64];
  row[threadIdx.x] = threadIdx.x;  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  next[threadIdx.x] = row[63 - threadIdx.x];  // expect: shared-race
  hook();
  data[threadIdx.x] = next[63 - threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
