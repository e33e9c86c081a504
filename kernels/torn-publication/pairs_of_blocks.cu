// arch: sm_80
// why: Two blocks compute the same address, and the consumer waits with relaxed order.
#include <cuda/atomic>

__global__ void pass(float *out, float *boxes, unsigned *flags) {
  const unsigned pair = blockIdx.x / 2;
  cuda::atomic_ref<unsigned, cuda::thread_scope_device> flag(flags[pair]);
  if (blockIdx.x % 2 == 0) {
    boxes[pair] = 1;
    flag.store(1, cuda::memory_order_release);
  } else {
#ifdef FIXED
    flag.wait(0, cuda::memory_order_acquire);
#else
    flag.wait(0, cuda::memory_order_relaxed);  // expect: torn-publication
#endif
    out[pair] = boxes[pair];
  }
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  float *boxes;
  cudaMalloc(&boxes, 1 << 20);
  cudaMemset(boxes, 0, 1 << 20);
  unsigned *flags;
  cudaMalloc(&flags, 1 << 20);
  cudaMemset(flags, 0, 1 << 20);
  pass<<<16, 1>>>(out, boxes, flags);
  return cudaDeviceSynchronize() != cudaSuccess;
}
