// arch: sm_80
// why: The number of steps is a recursive function of a constant; the last step's read has no barrier before it.

__device__ constexpr unsigned steps_for(unsigned n) { return n == 1 ? 0 : 1 + steps_for(n / 2); }

__global__ void total(float *data) {
  __shared__ float sums[128];
  sums[threadIdx.x] = data[threadIdx.x];
  for (unsigned step = 0; step < steps_for(128); ++step) {
    __syncthreads();
    if (threadIdx.x < 64 >> step) sums[threadIdx.x] += sums[threadIdx.x + (64 >> step)];  // expect: shared-race
  }
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = sums[0];  // expect: shared-race
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  total<<<1, 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
