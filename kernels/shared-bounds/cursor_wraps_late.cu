// arch: sm_80
// why: The cursor of a log of 48 entries wraps one step too late, in the 49th round.
// proved

__global__ void trace(float *data, int rounds) {
  __shared__ float log[48];
  int cursor = 0;
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x == 0) log[cursor] = data[round];  // expect: shared-bounds
    __syncthreads();
    data[1024 + threadIdx.x] += log[0];
    __syncthreads();
#ifdef FIXED
    if (++cursor == 48) cursor = 0;
#else
    if (cursor++ == 48) cursor = 0;
#endif
  }
}
void run(float *data, int rounds) { trace<<<1, 64>>>(data, rounds); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, 64);
  return cudaDeviceSynchronize() != cudaSuccess;
}
