// arch: sm_80
// why: Thread 0 polls, and the other threads read the row without waiting for it.

__global__ void rows(float *table, int *ready) {
  const unsigned b = blockIdx.x;
  float above = 0;
  if (b > 0) {
    if (threadIdx.x == 0) {
      while (atomicAdd(&ready[b - 1], 0) == 0) {}
      __threadfence();
    }
#ifdef FIXED
    __syncthreads();
#endif
    above = table[(b - 1) * 128 + threadIdx.x];  // expect: torn-publication
  }
  table[b * 128 + threadIdx.x] = above + 1;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicExch(&ready[b], 1);
  }
}

int main() {
  float *table;
  cudaMalloc(&table, 1 << 20);
  cudaMemset(table, 0, 1 << 20);
  int *ready;
  cudaMalloc(&ready, 1 << 20);
  cudaMemset(ready, 0, 1 << 20);
  rows<<<32, 128>>>(table, ready);
  return cudaDeviceSynchronize() != cudaSuccess;
}
