// arch: sm_80
// why: The lock is given back with no release, so two holders' pairs of stores can land interleaved.
#include <cuda_runtime.h>

__global__ void record_last(int* mutex, volatile int* who, volatile float* what, const float* in) {
  const float mine = in[blockIdx.x];
  while (atomicCAS(mutex, 0, 1) != 0) {}
  __threadfence();
  *who = blockIdx.x;
  *what = mine;
#ifdef FIXED
  __threadfence();
#endif
  atomicExch(mutex, 0);  // expect: torn-publication
}

void run(int* mutex, int* who, float* what, const float* in) { record_last<<<16, 1>>>(mutex, who, what, in); }
