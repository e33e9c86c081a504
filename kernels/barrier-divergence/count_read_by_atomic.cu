// arch: sm_80
// why: Every thread reads the block's count with an atomic, and nobody changes it after the barrier.
__global__ void repeat(int *counts, int *data) {
  int *count = &counts[blockIdx.x];
  if (threadIdx.x == 0) atomicMax(count, 2);
  __syncthreads();
  const int rounds = atomicOr(count, 0);
  for (int round = 0; round < rounds; ++round) __syncthreads();
  __syncthreads();
  data[size_t(blockIdx.x) * blockDim.x + threadIdx.x] = rounds;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  repeat<<<1, 64>>>(data, data + 64);
  return cudaDeviceSynchronize() != cudaSuccess;
}
