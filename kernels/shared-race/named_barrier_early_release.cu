// arch: sm_90
// why: The consumers signal "slot empty" with bar.arrive before they have read the slot, so the loader warp refills it under them.
#include <cuda_runtime.h>

constexpr int kConsumers = 64, kThreads = 32 + kConsumers;
enum Barrier { kFull = 1, kEmpty = 2 };

template <int ID> __device__ void wait_on() { asm volatile("bar.sync %0, %1;" ::"n"(ID), "n"(kThreads) : "memory"); }
template <int ID> __device__ void arrive_at() { asm volatile("bar.arrive %0, %1;" ::"n"(ID), "n"(kThreads) : "memory"); }

// Warp 0 dequantizes one row at a time; the other warps accumulate column sums.
__global__ void dequant_column_sum(const signed char* q, const float* scale, float* out, size_t rows) {
  __shared__ float slot[kConsumers];
  const size_t first = (size_t)blockIdx.x * rows;
  if (threadIdx.x < 32) {
    for (size_t r = 0; r < rows; ++r) {
      if (r > 0) wait_on<kEmpty>();
      for (int c = threadIdx.x; c < kConsumers; c += 32)
        slot[c] = scale[first + r] * q[(first + r) * kConsumers + c];  // expect: shared-race
      arrive_at<kFull>();
    }
  } else {
    const int c = threadIdx.x - 32;
    float acc = 0.f;
    for (size_t r = 0; r < rows; ++r) {
      wait_on<kFull>();
#ifndef FIXED
      if (r + 1 < rows) arrive_at<kEmpty>();
#endif
      acc += slot[c];  // expect: shared-race
#ifdef FIXED
      if (r + 1 < rows) arrive_at<kEmpty>();
#endif
    }
    out[(size_t)blockIdx.x * kConsumers + c] = acc;
  }
}

int main() {
  const size_t blocks = 2, rows = 6;
  signed char* q;
  float *scale, *out;
  cudaMalloc(&q, blocks * rows * kConsumers);
  cudaMalloc(&scale, blocks * rows * sizeof(float));
  cudaMalloc(&out, blocks * kConsumers * sizeof(float));
  cudaMemset(q, 3, blocks * rows * kConsumers);
  cudaMemset(scale, 0x3c, blocks * rows * sizeof(float));
  dequant_column_sum<<<blocks, kThreads>>>(q, scale, out, rows);
  return cudaDeviceSynchronize() != cudaSuccess;
}
