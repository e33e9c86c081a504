// arch: sm_80
// why: A bit is the lock, and a volatile load watches it between attempts. Only the broken form's attempt has no acquire.

__device__ unsigned attempt(unsigned *lock) {
  unsigned old;
#ifdef FIXED
  asm volatile("atom.acquire.gpu.or.b32 %0, [%1], 1;" : "=r"(old) : "l"(lock) : "memory");
#else
  asm volatile("atom.relaxed.gpu.or.b32 %0, [%1], 1;" : "=r"(old) : "l"(lock) : "memory");  // expect: torn-publication
#endif
  return old;
}

__global__ void count(int *total, unsigned *lock) {
  while (attempt(lock) != 0)
    while (*static_cast<volatile unsigned *>(lock) != 0) {}  // expect: torn-publication
  *total += 1;
  __threadfence();
  atomicExch(lock, 0u);
}

int main() {
  int *total;
  cudaMalloc(&total, 1 << 20);
  cudaMemset(total, 0, 1 << 20);
  unsigned *lock;
  cudaMalloc(&lock, 1 << 20);
  cudaMemset(lock, 0, 1 << 20);
  count<<<8, 1>>>(total, lock);
  return cudaDeviceSynchronize() != cudaSuccess;
}
