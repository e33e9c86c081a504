// arch: sm_80
// why: Each flag is polled only by the next thread of the same block, so block scope is enough.
#include <cuda_runtime.h>

__global__ void pass_left(volatile int* cell, int* done, int* out) {
  const unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
  cell[me] = out[me] + 1;
  __threadfence_block();
  atomicExch_block(done + me, 1);
  if (threadIdx.x == 0) return;
  while (atomicAdd_block(done + me - 1, 0) == 0) {}
  __threadfence_block();
  out[me] = cell[me - 1];
}

void run(int* cell, int* done, int* out) { pass_left<<<4, 64>>>(cell, done, out); }
