// arch: sm_80
// why: When the shared queue is nearly full (from the eighth tile on), thread 0 writes the output base and all read it with no barrier.
// proved
#include <cstdlib>

__global__ void compact(const int* in, int* out, int* total, int tiles) {
  __shared__ int queue[1024];
  __shared__ int count, base;
  const int t = threadIdx.x;
  if (t == 0) count = 0;
  __syncthreads();
  for (int k = 0; k < tiles; ++k) {
    const int v = in[(size_t)k * 128 + t];
    if (v > 0) queue[atomicAdd(&count, 1)] = v;
    __syncthreads();
    const int n = count;
    __syncthreads();
    if (n > 1024 - 128) {
      if (t == 0) base = atomicAdd(total, n);  // expect: shared-race
#ifdef FIXED
      __syncthreads();
#endif
      for (int i = t; i < n; i += 128) out[base + i] = queue[i];  // expect: shared-race
      if (t == 0) count = 0;
      __syncthreads();
    }
  }
}
void run(const int* in, int* out, int* total, int tiles) { compact<<<1, 128>>>(in, out, total, tiles); }

int main(int argc, char **argv) {
  int *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  cudaMemset(data, 1, 8192);
  run(data, data + 8192, data + 4096, argc > 1 ? atoi(argv[1]) : 16);
  return cudaDeviceSynchronize() != cudaSuccess;
}
