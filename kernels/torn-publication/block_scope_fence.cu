// arch: sm_80
// why: The fence has block scope, and the reader is in another block.

__global__ void chain(volatile int *sums, volatile int *ready) {
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (!ready[b - 1]) {}
    __threadfence();
    before = sums[b - 1];
  }
  sums[b] = before + 1;
#ifdef FIXED
  __threadfence();
#else
  __threadfence_block();  // expect: torn-publication
#endif
  ready[b] = 1;
}

int main() {
  int *sums;
  cudaMalloc(&sums, 1 << 20);
  cudaMemset(sums, 0, 1 << 20);
  int *ready;
  cudaMalloc(&ready, 1 << 20);
  cudaMemset(ready, 0, 1 << 20);
  chain<<<32, 1>>>(sums, ready);
  return cudaDeviceSynchronize() != cudaSuccess;
}
