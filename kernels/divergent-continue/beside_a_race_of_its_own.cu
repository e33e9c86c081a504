// arch: sm_80
// why: A 'continue' lets the two warps drift apart, so their stores meet; the last read of the array has no barrier either.
// needs its launch: its pitch suggests one warp

__global__ void rotate(int *data, int rounds) {
  __shared__ int slots[64];
  for (int round = 0; round < rounds; ++round) {
    slots[(threadIdx.x + 32 * round) % 64] = threadIdx.x;
    __syncwarp();
#ifndef FIXED
    if (round == 0) continue;  // expect: divergent-continue
#endif
    __syncthreads();
  }
  __syncthreads();
  slots[threadIdx.x] = data[threadIdx.x];
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = slots[63 - threadIdx.x];  // expect: shared-race
}
void run(int *data, int rounds) { rotate<<<1, 64>>>(data, rounds); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, 4);
  return cudaDeviceSynchronize() != cudaSuccess;
}
