// arch: sm_80
// why: barrier.sync without .aligned may be met from any place and in any iteration (PTX 9.7.13.1).
#include <cstdint>


__device__ void sync() { asm volatile("barrier.sync 0;" ::: "memory"); }
__global__ void k(int *out, const int *in) {
  __shared__ int slot[2][32];
  const unsigned lane = threadIdx.x % 32;
  const bool producer = threadIdx.x < 32;
  if (producer) {
    slot[0][lane] = in[lane];
    sync();
  }
  for (int t = 0; t < 4; ++t) {
    if (producer && t < 3) {
      slot[(t + 1) % 2][lane] = in[(t + 1) * 32 + lane];
      sync();
    }
    if (!producer) {
      sync();
      out[t * 32 + lane] = slot[t % 2][lane];
    }
  }
}
void run(int *out, const int *in) { k<<<1, 64>>>(out, in); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, data + 65536);
  return cudaDeviceSynchronize() != cudaSuccess;
}
