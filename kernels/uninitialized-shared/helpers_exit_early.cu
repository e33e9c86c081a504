// arch: sm_80
// why: Threads past the end leave before they have staged their weights, which the others need.
// needs its launch: with a size as large as the block nobody leaves
#include "poison.cuh"

__global__ void weigh(float *out, const float *weights, int n) {
  __shared__ float staged[64];
#ifndef FIXED
  if (threadIdx.x >= n) return;
#endif
  staged[threadIdx.x] = weights[threadIdx.x];
  __syncthreads();
  if (threadIdx.x < n) out[threadIdx.x] = staged[63 - threadIdx.x];  // expect: uninitialized-shared
}

int main() {
  poison_shared_memory();
  float *out = upload(std::vector<float>(20));
  weigh<<<1, 64>>>(out, upload(std::vector<float>(64, 3.f)), 20);
  return check(out, std::vector<float>(20, 3.f));
}
