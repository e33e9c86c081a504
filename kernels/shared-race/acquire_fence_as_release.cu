// arch: sm_90
// why: fence.acquire before a flag store is no release pattern (PTX 8.8).
#include <cstdint>


__global__ void k(int *out) {
  __shared__ int data;
  __shared__ unsigned flag;
  if (threadIdx.x == 0) flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    data = out[1];  // expect: shared-race
#ifdef FIXED
    asm volatile("fence.release.cta;" ::: "memory");
#else
    asm volatile("fence.acquire.cta;" ::: "memory");
#endif
    atomicExch(&flag, 1);
  } else if (threadIdx.x == 32) {
    while (atomicAdd(&flag, 0) == 0) {}
    asm volatile("fence.acquire.cta;" ::: "memory");
    out[0] = data;  // expect: shared-race
  }
}
void run(int *out) { k<<<1, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
