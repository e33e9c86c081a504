// arch: sm_80
// unit: 64
// why: One flag stands for 128 bytes, where only 64 arrive whole.

#ifdef FIXED
constexpr unsigned kLanesPerLine = 4;
#else
constexpr unsigned kLanesPerLine = 8;
#endif
constexpr unsigned kStart = 0;

// Each lane moves 16 bytes. The last 8 bytes of a line are its flag.
__global__ void relay(ulonglong2 *wire) {
  const unsigned slot = threadIdx.x;
  const bool holdsFlag = slot % kLanesPerLine == kLanesPerLine - 1;
  unsigned long long first = 0, second = 0;
  if (blockIdx.x > 0) {
    const ulonglong2 *from = wire + kStart + (blockIdx.x - 1) * 32 + slot;
    do {
      asm volatile("ld.volatile.global.v2.u64 {%0,%1}, [%2];" : "=l"(first), "=l"(second) : "l"(from));  // expect: torn-publication
    } while (__any_sync(~0u, holdsFlag && second != 1));
  }
  asm volatile("st.volatile.global.v2.u64 [%0], {%1,%2};"
               :: "l"(wire + kStart + blockIdx.x * 32 + slot), "l"(first + 1), "l"(holdsFlag ? 1 : second + 1));
}

int main() {
  ulonglong2 *wire;
  cudaMalloc(&wire, 1 << 20);
  cudaMemset(wire, 0, 1 << 20);
  relay<<<16, 32>>>(wire);
  return cudaDeviceSynchronize() != cudaSuccess;
}
