// arch: sm_80
// why: The running total and its ready flag are stored with no fence between them, so the next block can see the flag first.
#include <cstdio>
#include <vector>

constexpr int kBlocks = 128;

__global__ void chained_offsets(volatile int* totals, volatile int* ready, unsigned* ticket, const int* counts) {
  if (threadIdx.x != 0) return;
  const unsigned b = atomicAdd(ticket, 1u);
  int before = 0;
  if (b > 0) {
    while (ready[b - 1] == 0) {}  // expect: torn-publication
    __threadfence();
    before = totals[b - 1];  // expect: torn-publication
  }
  totals[b] = before + counts[b];  // expect: torn-publication
#ifdef FIXED
  __threadfence();
#endif
  ready[b] = 1;  // expect: torn-publication
}

int main() {
  std::vector<int> host(kBlocks), got(kBlocks), zeros(kBlocks);
  for (int b = 0; b < kBlocks; ++b) host[b] = b % 7 + 1;
  int *counts, *totals, *ready;
  unsigned* ticket;
  cudaMalloc(&counts, host.size() * sizeof(int));
  cudaMemcpy(counts, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&totals, zeros.size() * sizeof(int));
  cudaMemcpy(totals, zeros.data(), zeros.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&ready, zeros.size() * sizeof(int));
  cudaMemcpy(ready, zeros.data(), zeros.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMalloc(&ticket, sizeof *ticket);
  cudaMemset(ticket, 0, sizeof *ticket);
  chained_offsets<<<kBlocks, 32>>>(totals, ready, ticket, counts);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), totals, got.size() * sizeof(int), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int b = 0, sum = 0; b < kBlocks; ++b) bad += got[b] != (sum += host[b]);
  printf("%d wrong\n", bad);
  return bad != 0;
}
