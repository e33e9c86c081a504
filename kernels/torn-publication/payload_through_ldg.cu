// arch: sm_80
// why: __ldg is ld.global.nc, which is outside the memory model and not coherent with writes of the same kernel (PTX 8.1, 9.7.9.9); the fence does not order it.
#include <cstdint>


__global__ void chain(int *sums, volatile int *ready, const int *counts) {
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (ready[b - 1] == 0) {}
    __threadfence();
#ifdef FIXED
    before = sums[b - 1];
#else
    before = __ldg(&sums[b - 1]);  // expect: torn-publication
#endif
  }
  sums[b] = before + counts[b];
  __threadfence();
  ready[b] = 1;
}
void run(int *sums, int *ready, const int *counts) { chain<<<32, 1>>>(sums, ready, counts); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, data + 65536, data + 131072);
  return cudaDeviceSynchronize() != cudaSuccess;
}
