// arch: sm_80
// why: The leader of the active lanes passes a value through shared memory with no sync of the group.
// needs its launch: it is right for one warp only
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void append(int *slots, int *next) {
  __shared__ int base;
  if (threadIdx.x % 2 == 0) {
    const cg::coalesced_group active = cg::coalesced_threads();
    if (active.thread_rank() == 0) base = atomicAdd(next, active.size());  // expect: shared-race
#ifdef FIXED
    active.sync();
#endif
    slots[base + active.thread_rank()] = threadIdx.x;  // expect: shared-race
  }
}

int main() {
  int *slots;
  cudaMalloc(&slots, 1 << 20);
  cudaMemset(slots, 0, 1 << 20);
  int *next;
  cudaMalloc(&next, 1 << 20);
  cudaMemset(next, 0, 1 << 20);
  append<<<1, 32>>>(slots, next);
  return cudaDeviceSynchronize() != cudaSuccess;
}
