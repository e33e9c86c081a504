// arch: sm_80
// why: Each round takes a fresh slot, so one barrier is enough, until the ninth resets the slot that was just read.
// proved

__global__ void smooth(float *data, int rounds) {
  __shared__ float slots[8][64];
  int slot = -1;
  for (int round = 0; round < rounds; ++round) {
    const int last = slot;
    slot = slot == 7 ? 0 : slot + 1;
    slots[slot][threadIdx.x] = data[threadIdx.x];
#ifdef FIXED
    if (last == 7) __syncthreads();
#endif
    if (last == 7) slots[7][threadIdx.x] = threadIdx.x;  // expect: shared-race
    __syncthreads();
    data[threadIdx.x] = slots[slot][63 - threadIdx.x];  // expect: shared-race
  }
}
void run(float *data, int rounds) { smooth<<<1, 64>>>(data, rounds); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, 16);
  return cudaDeviceSynchronize() != cudaSuccess;
}
