#pragma once

constexpr int kThreads = 128;

// Every thread of the block gets the sum.
__device__ inline float blockSum(float value, float *partials) {
  for (int offset = 16; offset > 0; offset /= 2)
    value += __shfl_xor_sync(0xffffffff, value, offset);
  if (threadIdx.x % 32 == 0)
    partials[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (int warp = 0; warp < kThreads / 32; ++warp)
    sum += partials[warp];
  return sum;
}
