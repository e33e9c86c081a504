// arch: sm_80
// why: There is no block barrier, but each thread reads only the slots it copied itself, after its own pipeline wait.
#include <cstdio>
#include <vector>
#include <cuda/pipeline>

constexpr int kStages = 2, kThreads = 128, kBlocks = 16;

__global__ void sum_of_squares(float* out, const float* in, int steps) {
  __shared__ float slot[kStages][kThreads];
  cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
  const float* src = in + size_t(blockIdx.x) * steps * kThreads + threadIdx.x;
  float acc = 0.0f;
  for (int used = 0, issued = 0; used < steps; ++used) {
    for (; issued < steps && issued - used < kStages; ++issued) {
      pipe.producer_acquire();
      cuda::memcpy_async(&slot[issued % kStages][threadIdx.x], src + size_t(issued) * kThreads, sizeof(float), pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    const float v = slot[used % kStages][threadIdx.x];
    acc += v * v;
    pipe.consumer_release();
  }
  out[size_t(blockIdx.x) * kThreads + threadIdx.x] = acc;
}

int main() {
  const int steps = 9;
  std::vector<float> host(kBlocks * steps * kThreads), got(kBlocks * kThreads), want(got.size());
  for (size_t i = 0; i < host.size(); ++i) {
    host[i] = i % 53;
    want[i / (steps * kThreads) * kThreads + i % kThreads] += host[i] * host[i];
  }
  float *in, *out;
  cudaMalloc(&in, host.size() * sizeof(float));
  cudaMemcpy(in, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(float));
  sum_of_squares<<<kBlocks, kThreads>>>(out, in, steps);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(float), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != want[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
