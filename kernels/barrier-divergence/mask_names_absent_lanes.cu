// arch: sm_80
// why: The mask names the whole warp, and half of it is waiting at the block barrier.

__global__ void fold(float *data) {
  float value = data[threadIdx.x];
#ifdef FIXED
  const unsigned mask = __ballot_sync(~0u, threadIdx.x % 32 < 16);
#else
  const unsigned mask = ~0u;
#endif
  if (threadIdx.x % 32 < 16) value += __shfl_xor_sync(mask, value, 8);  // expect: barrier-divergence
  __syncthreads();
  data[threadIdx.x] = value;
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  fold<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
