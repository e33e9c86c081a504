// arch: sm_80
// why: From the second round on a thread leaves on its own value, while the others go on to the barrier.
__global__ void settle(int *data, int rounds) {
  __shared__ int level[64];
  for (int round = 0; round < rounds; ++round) {
    level[threadIdx.x] = data[threadIdx.x];
    __syncthreads();  // expect: barrier-divergence
    const int left = data[64 * (round % 4) + 64 + threadIdx.x] + level[threadIdx.x ^ 1];
    __syncthreads();  // expect: barrier-divergence
#ifdef FIXED
    if (round > 0 && __syncthreads_or(left == 0)) break;
#else
    if (round > 0 && left == 0) break;  // expect: barrier-divergence
#endif
  }
  __syncthreads();  // expect: barrier-divergence
  data[threadIdx.x] = level[0];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  settle<<<1, 64>>>(data, argc + 3);
  return cudaDeviceSynchronize() != cudaSuccess;
}
