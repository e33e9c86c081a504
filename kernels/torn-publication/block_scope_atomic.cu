// arch: sm_80
// why: The flag is an atomic of block scope, and the reader is in another block.
#include <cuda/atomic>

#ifdef FIXED
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
#else
using Flag = cuda::atomic_ref<int, cuda::thread_scope_block>;
#endif

struct Board {
  int *sums;
  int *ready;
};

__global__ void chain(Board board) {
  const unsigned b = blockIdx.x;
  int before = 0;
  if (b > 0) {
    while (!Flag(board.ready[b - 1]).load(cuda::memory_order_acquire)) {}
    before = board.sums[b - 1];
  }
  board.sums[b] = before + 1;
  Flag(board.ready[b]).store(1, cuda::memory_order_release);  // expect: torn-publication
}

int main() {
  int *sums;
  cudaMalloc(&sums, 1 << 20);
  cudaMemset(sums, 0, 1 << 20);
  int *ready;
  cudaMalloc(&ready, 1 << 20);
  cudaMemset(ready, 0, 1 << 20);
  chain<<<32, 1>>>(Board{sums, ready});
  return cudaDeviceSynchronize() != cudaSuccess;
}
