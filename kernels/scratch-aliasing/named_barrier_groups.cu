// arch: sm_90
// why: Two 128-thread groups synchronize on separate named barriers but reduce through the same function-local __shared__ array.
#include <cuda_runtime.h>

constexpr int kGroup = 128, kGroups = 2;

__device__ void group_sync(int group) { asm volatile("bar.sync %0, %1;" ::"r"(group + 1), "n"(kGroup) : "memory"); }

__device__ float group_sum(float v, int group, int rank) {
#ifdef FIXED
  __shared__ float all_partials[kGroups][kGroup / 32];
  float* partials = all_partials[group];
#else
  __shared__ float partials[kGroup / 32];
#endif
  for (int d = 16; d > 0; d >>= 1) v += __shfl_xor_sync(0xffffffffu, v, d);
  if (rank % 32 == 0) partials[rank / 32] = v;  // expect: scratch-aliasing
  group_sync(group);
  float sum = 0.f;
  for (int w = 0; w < kGroup / 32; ++w) sum += partials[w];  // expect: scratch-aliasing
  group_sync(group);
  return sum;
}

// Group 0 normalizes a query head and group 1 the matching key head.
__global__ void qk_rms_norm(float* q, float* k, float eps) {
  const int group = threadIdx.x / kGroup, rank = threadIdx.x % kGroup;
  float* head = (group == 0 ? q : k) + (size_t)blockIdx.x * kGroup;
  const float v = head[rank];
  head[rank] = v * rsqrtf(group_sum(v * v, group, rank) / kGroup + eps);  // expect: scratch-aliasing
}

int main() {
  const size_t heads = 2, bytes = heads * kGroup * sizeof(float);
  float *q, *k;
  cudaMalloc(&q, bytes);
  cudaMalloc(&k, bytes);
  cudaMemset(q, 0x3c, bytes);
  cudaMemset(k, 0x3e, bytes);
  qk_rms_norm<<<heads, kGroup * kGroups>>>(q, k, 1e-6f);
  return cudaDeviceSynchronize() != cudaSuccess;
}
