// arch: sm_80
// why: Blocks share the lock, but it is taken and fenced with block scope. The critical section lies inside the retry loop.
#include <cuda_runtime.h>

__global__ void add_to_bucket(int* mutexes, volatile float* buckets, const float* in) {
  const unsigned b = threadIdx.x % 8;
  const float mine = in[blockIdx.x * 32 + threadIdx.x];
  for (bool pending = true; pending;) {
#ifdef FIXED
    if (atomicCAS(mutexes + b, 0, 1) == 0) {
      __threadfence();
#else
    if (atomicCAS_block(mutexes + b, 0, 1) == 0) {  // expect: torn-publication
      __threadfence_block();  // expect: torn-publication
#endif
      buckets[b] += mine;
      __threadfence();
      atomicExch(mutexes + b, 0);
      pending = false;
    }
  }
}

void run(int* mutexes, float* buckets, const float* in) { add_to_bucket<<<16, 32>>>(mutexes, buckets, in); }
