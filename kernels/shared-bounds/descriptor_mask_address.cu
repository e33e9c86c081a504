// arch: sm_90
// why: A shared address of the own block fits in 18 bits, which is what matrix descriptors keep (PTX 9.7.15.5.1.2.2).
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void k(int *out) {
  __shared__ int tile[64];
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(sa(tile + threadIdx.x) & 0x3FFFF), "r"(out[threadIdx.x]) : "memory");
  __syncthreads();
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(int *out) { k<<<1, 64>>>(out); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
