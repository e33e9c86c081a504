// arch: sm_80
// why: Thread 0 initialises the barrier, and the other threads arrive on it with no block-wide synchronisation in between.
#include <cstdio>
#include <vector>
#include <cuda/barrier>

constexpr int kThreads = 512, kBlocks = 64;

__global__ void adjacent_difference(int* out, const int* in) {
  __shared__ int line[kThreads];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  if (threadIdx.x == 0) init(&bar, blockDim.x);  // expect: async-protocol
#ifdef FIXED
  __syncthreads();
#endif
  const size_t i = size_t(blockIdx.x) * kThreads + threadIdx.x;
  line[threadIdx.x] = in[i];
  bar.arrive_and_wait();  // expect: async-protocol
  out[i] = line[threadIdx.x] - (threadIdx.x ? line[threadIdx.x - 1] : 0);
}

int main() {
  std::vector<int> host(kBlocks * kThreads), got(host.size());
  for (size_t i = 0; i < host.size(); ++i) host[i] = i * i % 1013;
  int *in, *out;
  cudaMalloc(&in, host.size() * sizeof(int));
  cudaMemcpy(in, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(int));
  adjacent_difference<<<kBlocks, kThreads>>>(out, in);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != host[i] - (i % kThreads ? host[i - 1] : 0);
  printf("%d wrong\n", bad);
  return bad != 0;
}
