// arch: sm_80
// why: The grid-stride loop is bounded by each thread's own index, so in the ragged last pass some warps wait at the loop's barriers while the others are already at the final one.
#include <cuda_runtime.h>

// Swaps adjacent channel pairs and records the block's peak magnitude. n is even.
template <int BLOCK>
__global__ void swap_pairs_peak(const short* in, short* out, int* peak, size_t n) {
  __shared__ short stage[BLOCK];
  __shared__ int block_peak;
  const int t = threadIdx.x;
  if (t == 0) block_peak = 0;
  __syncthreads();
  int local = 0;
#ifdef FIXED
  const size_t end = n + t;
#else
  const size_t end = n;
#endif
  for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < end; i += (size_t)gridDim.x * BLOCK) {
    stage[t] = i < n ? in[i] : 0;
    __syncthreads();  // expect: barrier-divergence
    const short other = stage[t ^ 1];
    if (i < n) out[i] = other;
    local = max(local, abs(other));
    __syncthreads();  // expect: barrier-divergence
  }
  atomicMax(&block_peak, local);
  __syncthreads();
  if (t == 0) peak[blockIdx.x] = block_peak;
}

int main() {
  const size_t n = 2 * 256 + 64;
  short *in, *out;
  int* peak;
  cudaMalloc(&in, n * sizeof(short));
  cudaMalloc(&out, n * sizeof(short));
  cudaMalloc(&peak, 2 * sizeof(int));
  cudaMemset(in, 1, n * sizeof(short));
  swap_pairs_peak<256><<<2, 256>>>(in, out, peak, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
