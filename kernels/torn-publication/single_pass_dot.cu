// arch: sm_80
// why: Each block fences between its partial sum and the counter, and the last block fences again before it reads the partials.
#include <cstdio>
#include <vector>

constexpr int kBlocks = 200, kPerBlock = 512;

__global__ void dot(int* result, int* partials, unsigned* finished, const int* a, const int* b) {
  const size_t base = size_t(blockIdx.x) * kPerBlock;
  int acc = 0;
  for (int j = threadIdx.x; j < kPerBlock; j += 32) acc += a[base + j] * b[base + j];
  acc = __reduce_add_sync(0xffffffffu, acc);
  if (threadIdx.x != 0) return;
  partials[blockIdx.x] = acc;
  __threadfence();
  if (atomicAdd(finished, 1u) != gridDim.x - 1) return;
  __threadfence();
  int total = 0;
  for (unsigned p = 0; p < gridDim.x; ++p) total += partials[p];
  *result = total;
}

int main() {
  std::vector<int> host(kBlocks * kPerBlock), got(1);
  int want = 0;
  for (size_t i = 0; i < host.size(); ++i) host[i] = i % 23, want += host[i] * host[i];
  int *a, *partials, *result;
  unsigned* finished;
  cudaMalloc(&a, host.size() * sizeof(int));
  cudaMemcpy(a, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&partials, kBlocks * sizeof(int));
  cudaMalloc(&result, sizeof(int));
  cudaMalloc(&finished, sizeof *finished);
  cudaMemset(finished, 0, sizeof *finished);
  dot<<<kBlocks, 32>>>(result, partials, finished, a, a);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), result, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  const int bad = got[0] != want;
  printf("%d wrong\n", bad);
  return bad != 0;
}
