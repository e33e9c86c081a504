// arch: sm_80
// why: The lock is given back with no fence after the update that it protects.

__global__ void count(int *totals, int *locks) {
  const unsigned bucket = blockIdx.x % 4;
  while (atomicCAS(&locks[bucket], 0, 1) != 0) {}
  __threadfence();
  totals[bucket] += 1;
#ifdef FIXED
  __threadfence();
#endif
  atomicExch(&locks[bucket], 0);  // expect: torn-publication
}

int main() {
  int *totals;
  cudaMalloc(&totals, 1 << 20);
  cudaMemset(totals, 0, 1 << 20);
  int *locks;
  cudaMalloc(&locks, 1 << 20);
  cudaMemset(locks, 0, 1 << 20);
  count<<<32, 1>>>(totals, locks);
  return cudaDeviceSynchronize() != cudaSuccess;
}
