// arch: sm_80
// why: The producer releases the flag, but the consumers poll it with a relaxed load and then read the payload with no acquire.
#include <cstdio>
#include <vector>
#include <cuda/atomic>

constexpr int kThreads = 128, kBlocks = 64;

struct Params {
  float bias;
  float scale;
};

// The grid is small enough for all of its blocks to be resident together.
__global__ void apply_scale(float* x, Params* params, int* published, const float* amax) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(*published);
  const size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x;
  x[i] += params->bias;
  if (i == 0) {
    params->scale = 128.0f / *amax;  // expect: torn-publication
    flag.store(1, cuda::memory_order_release);  // expect: torn-publication
  }
#ifdef FIXED
  while (flag.load(cuda::memory_order_acquire) == 0) {}
#else
  while (flag.load(cuda::memory_order_relaxed) == 0) {}  // expect: torn-publication
#endif
  x[i] *= params->scale;  // expect: torn-publication
}

int main() {
  std::vector<float> got(kBlocks * kThreads, 2.0f), peak{32.0f};
  std::vector<Params> start{{1.0f, 0.0f}};
  float *x, *amax;
  Params* params;
  int* published;
  cudaMalloc(&x, got.size() * sizeof(float));
  cudaMemcpy(x, got.data(), got.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&amax, peak.size() * sizeof(float));
  cudaMemcpy(amax, peak.data(), peak.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&params, start.size() * sizeof(Params));
  cudaMemcpy(params, start.data(), start.size() * sizeof(Params), cudaMemcpyHostToDevice);
  cudaMalloc(&published, sizeof(int));
  cudaMemset(published, 0, sizeof(int));
  apply_scale<<<kBlocks, kThreads>>>(x, params, published, amax);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), x, got.size() * sizeof(float), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (float v : got) bad += v != 12.0f;
  printf("%d wrong\n", bad);
  return bad != 0;
}
