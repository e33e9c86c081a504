#include "reduce.cuh"

__global__ void normalize(float *values) {
  __shared__ float partials[kThreads / 32];
  float value = values[threadIdx.x];
  float mean = blockSum(value, partials) / kThreads;
#ifdef FIXED
  __syncthreads();
#endif
  float variance = blockSum((value - mean) * (value - mean), partials) / kThreads;
  values[threadIdx.x] = (value - mean) * rsqrtf(variance);
}

void launchNormalize(float *values) { normalize<<<1, kThreads>>>(values); }
