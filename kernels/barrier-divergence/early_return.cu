// arch: sm_80
// why: Threads past the end exit before the barrier, which does not wait for exited threads, and no survivor reads a slot that an exited thread would have filled.
#include <cuda_runtime.h>

// Delta-encodes timestamps; the first element of each block is stored as it is.
template <class T, int BLOCK>
__global__ void delta_encode(const T* stamps, T* deltas, size_t n) {
  __shared__ T tile[BLOCK];
  const size_t i = (size_t)blockIdx.x * BLOCK + threadIdx.x;
  if (i >= n) return;
  const T mine = stamps[i];
  tile[threadIdx.x] = mine;
  __syncthreads();
  deltas[i] = threadIdx.x == 0 ? mine : mine - tile[threadIdx.x - 1];
}

int main() {
  constexpr size_t n = 128 + 45;
  static long long host[n];
  for (size_t i = 0; i < n; ++i) host[i] = 1000 + 3 * i;
  long long *stamps, *deltas;
  cudaMalloc(&stamps, sizeof host);
  cudaMalloc(&deltas, sizeof host);
  cudaMemcpy(stamps, host, sizeof host, cudaMemcpyHostToDevice);
  delta_encode<long long, 128><<<2, 128>>>(stamps, deltas, n);
  return cudaDeviceSynchronize() != cudaSuccess;
}
