// arch: sm_80
// why: Sums and flags are carved out of one allocation, and there is no fence between their writes.

__global__ void chain(volatile int *workspace, int blocks) {
  volatile int *ready = workspace + blocks;
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (!ready[b - 1]) {}
    __threadfence();
    before = workspace[b - 1];
  }
  workspace[b] = before + 1;
#ifdef FIXED
  __threadfence();
#endif
  ready[b] = 1;  // expect: torn-publication
}

int main() {
  int *workspace;
  cudaMalloc(&workspace, 1 << 20);
  cudaMemset(workspace, 0, 1 << 20);
  chain<<<32, 1>>>(workspace, 32);
  return cudaDeviceSynchronize() != cudaSuccess;
}
