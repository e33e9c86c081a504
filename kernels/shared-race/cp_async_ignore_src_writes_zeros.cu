// arch: sm_80
// why: With src-size 0, cp.async still writes zeros (PTX 9.7.9.25.3.1), so lanes that are clamped onto the last element race with its real copy.
// needs its launch: only a block wider than the tile has clamped lanes
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__global__ void k(int *out, const int *in) {
  __shared__ int tile[40];
  const unsigned i = min(threadIdx.x, 39u);
#ifdef FIXED
  if (threadIdx.x < 40)
#endif
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(sa(tile + i)), "l"(in + i), "r"(threadIdx.x < 40 ? 4 : 0) : "memory");  // expect: shared-race
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[threadIdx.x] = tile[i];
}
void run(int *out, const int *in) { k<<<1, 64>>>(out, in); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, data + 65536);
  return cudaDeviceSynchronize() != cudaSuccess;
}
