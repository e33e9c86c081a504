// arch: sm_80
// why: The prologue issues one copy more than the ring has stages, so the first stage is refilled before it is read.
#include <cuda_pipeline.h>

constexpr int kStages = 3, kThreads = 64;

__global__ void sum_neighbours(const int *in, int *out, int tiles) {
  __shared__ int ring[kStages][kThreads];
#ifdef FIXED
  constexpr int kAhead = kStages - 1;
#else
  constexpr int kAhead = kStages;
#endif
  int sum = 0;
  for (int used = 0, issued = 0; used < tiles; ++used) {
    for (; issued <= used + kAhead; ++issued) {
      if (issued < tiles)
        __pipeline_memcpy_async(&ring[issued % kStages][threadIdx.x], in + size_t(issued) * kThreads + threadIdx.x, 4);  // expect: shared-race
      __pipeline_commit();
    }
    __pipeline_wait_prior(kAhead);
    __syncthreads();
    sum += ring[used % kStages][threadIdx.x ^ 32];  // expect: shared-race
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

int main() {
  int *in, *out;
  cudaMalloc(&in, 8 * kThreads * sizeof(int));
  cudaMalloc(&out, kThreads * sizeof(int));
  sum_neighbours<<<1, kThreads>>>(in, out, 8);
  return cudaDeviceSynchronize() != cudaSuccess;
}
