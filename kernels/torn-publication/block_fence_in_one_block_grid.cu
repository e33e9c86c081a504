// arch: sm_80
// why: The grid is one block, so fences of block scope order the two warps.
#include <cuda_runtime.h>

__global__ void hand_over(volatile float* mailbox, int* posted, float* out) {
  if (threadIdx.x == 0) {
    *mailbox = out[1] * 3.f;
    __threadfence_block();
    atomicExch(posted, 1);
  } else if (threadIdx.x == 32) {
    while (atomicAdd(posted, 0) == 0) {}
    __threadfence_block();
    out[0] = *mailbox;
  }
}

void run(float* mailbox, int* posted, float* out) { hand_over<<<1, 64>>>(mailbox, posted, out); }
