// arch: sm_80
// why: A slot is handed back before its barrier, so from round 20 on two threads can draw the same ticket.
// proved
// needs its launch: nothing ties the block to the slots

__global__ void stage(const int *in, int *out, int rounds) {
  __shared__ int slots[128];
  __shared__ int used;
  for (int round = 0; round < rounds; ++round) {
    if (threadIdx.x == 0) used = 0;
    __syncthreads();
    slots[atomicAdd(&used, 1)] = in[threadIdx.x] + threadIdx.x;  // expect: shared-race
#ifndef FIXED
    if (round >= 20) atomicAdd(&used, -1);
#endif
    __syncthreads();
    out[threadIdx.x] += slots[threadIdx.x];
  }
}
void run(const int *in, int *out, int rounds) { stage<<<1, 128>>>(in, out, rounds); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, data + 1024, 32);
  return cudaDeviceSynchronize() != cudaSuccess;
}
