// arch: sm_80
// why: wait_group 1 leaves the newest cp.async group, the value tile, in flight when it is read.
#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kThreads = 128, kTile = 4 * kThreads, kBlocks = 128;

__device__ __forceinline__ void copy16(void* dst, const void* src) {
  const uint32_t to = static_cast<uint32_t>(__cvta_generic_to_shared(dst));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(src) : "memory");  // expect: shared-race
}

__global__ void weighted_values(float* out, const float* keys, const float* values) {
  __shared__ alignas(16) float k_tile[kTile];
  __shared__ alignas(16) float v_tile[kTile];
  const size_t base = size_t(blockIdx.x) * kTile;
  copy16(&k_tile[4 * threadIdx.x], keys + base + 4 * threadIdx.x);
  asm volatile("cp.async.commit_group;" ::: "memory");
  copy16(&v_tile[4 * threadIdx.x], values + base + 4 * threadIdx.x);  // expect: shared-race
  asm volatile("cp.async.commit_group;" ::: "memory");
  asm volatile("cp.async.wait_group 1;" ::: "memory");
  __syncthreads();
  float weight[4], acc = 0.0f;
  for (int j = 0; j < 4; ++j) weight[j] = fmaxf(k_tile[j * kThreads + threadIdx.x], 0.0f);
#ifdef FIXED
  asm volatile("cp.async.wait_group 0;" ::: "memory");
#endif
  __syncthreads();
  for (int j = 0; j < 4; ++j) acc += weight[j] * v_tile[j * kThreads + threadIdx.x];  // expect: shared-race
  out[size_t(blockIdx.x) * kThreads + threadIdx.x] = acc;
}

int main() {
  std::vector<float> host(kBlocks * kTile), got(kBlocks * kThreads), want(got.size());
  for (size_t i = 0; i < host.size(); ++i) {
    host[i] = i % 61 + 1;
    want[i / kTile * kThreads + i % kThreads] += host[i] * host[i];
  }
  float *keys, *values, *out;
  cudaMalloc(&values, host.size() * sizeof(float));
  cudaMemcpy(values, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&keys, host.size() * sizeof(float));
  cudaMemcpy(keys, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMalloc(&out, got.size() * sizeof(float));
  weighted_values<<<kBlocks, kThreads>>>(out, keys, values);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), out, got.size() * sizeof(float), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != want[i];
  printf("%d wrong\n", bad);
  return bad != 0;
}
