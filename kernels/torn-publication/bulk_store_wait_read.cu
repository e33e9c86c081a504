// arch: sm_90
// why: wait_group.read waits only until the source is read (PTX 9.7.9.25.6.2); the flag can overtake the bulk store.
#include <cstdint>

__device__ unsigned sa(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }
__device__ void put(void *to, const void *from, unsigned n) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to), "r"(sa(from)), "r"(n) : "memory");
}

__global__ void chain(int *rows, volatile int *ready) {
  __shared__ alignas(16) int row[4];
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (ready[b - 1] == 0) {}
    __threadfence();
    before = rows[4 * (b - 1)];
  }
  for (int i = 0; i < 4; ++i) row[i] = before + i;
  asm volatile("fence.proxy.async;" ::: "memory");
  put(rows + 4 * b, row, sizeof row);  // expect: torn-publication
#ifdef FIXED
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
#else
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
  __threadfence();
  ready[b] = 1;  // expect: torn-publication
}
void run(int *rows, int *ready) { chain<<<32, 1>>>(rows, ready); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, data + 65536);
  return cudaDeviceSynchronize() != cudaSuccess;
}
