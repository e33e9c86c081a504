// arch: sm_80
// why: The flag is set first.

__global__ void chain(volatile int *sums, volatile int *ready) {
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (!ready[b - 1]) {}
    __threadfence();
    before = sums[b - 1];
  }
#ifdef FIXED
  sums[b] = before + 1;
  __threadfence();
  ready[b] = 1;
#else
  ready[b] = 1;  // expect: torn-publication
  __threadfence();
  sums[b] = before + 1;
#endif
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
