// arch: sm_90
// why: Two bulk copies complete on the barrier, but the expected byte count covers only one of them.
#include <cstdio>
#include <vector>
#include <cuda/barrier>
#include <cuda/ptx>

using barrier_t = cuda::barrier<cuda::thread_scope_block>;
constexpr int kTile = 2048, kThreads = 256, kBlocks = 64;

__global__ void bulk_axpy(float* out, const float* x, const float* y, float a) {
  __shared__ alignas(16) float xs[kTile];
  __shared__ alignas(16) float ys[kTile];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  const size_t base = size_t(blockIdx.x) * kTile;
  if (threadIdx.x == 0) {
    init(&bar, blockDim.x);
    cuda::ptx::fence_proxy_async();
  }
  __syncthreads();
  barrier_t::arrival_token token;
  if (threadIdx.x == 0) {
    cuda::device::memcpy_async_tx(xs, x + base, cuda::aligned_size_t<16>(sizeof xs), bar);  // expect: async-protocol
    cuda::device::memcpy_async_tx(ys, y + base, cuda::aligned_size_t<16>(sizeof ys), bar);  // expect: async-protocol
#ifdef FIXED
    token = cuda::device::barrier_arrive_tx(bar, 1, sizeof xs + sizeof ys);
#else
    token = cuda::device::barrier_arrive_tx(bar, 1, sizeof xs);  // expect: async-protocol
#endif
  } else {
    token = bar.arrive();
  }
  bar.wait(std::move(token));  // expect: async-protocol
  for (int i = threadIdx.x; i < kTile; i += kThreads) out[base + i] = a * xs[i] + ys[i];
}

int main() {
  std::vector<float> host(kBlocks * kTile), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i % 997 + 1;
  float *x, *y, *out;
  cudaMalloc(&x, host.size() * sizeof(float));
  cudaMemcpy(x, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&y, host.size() * sizeof(float));
  cudaMemcpy(y, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(float));
  bulk_axpy<<<kBlocks, kThreads>>>(out, x, y, 2.0f);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(float), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != 3 * host[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
