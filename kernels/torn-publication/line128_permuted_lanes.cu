// arch: sm_80
// unit: 128
// why: The lanes cover each line of 128 bytes in another order, which is as good.

constexpr unsigned kLanesPerLine = 8;
constexpr unsigned kStart = 0;

// Each lane moves 16 bytes. The last 8 bytes of a line are its flag.
__global__ void relay(ulonglong2 *wire) {
  const unsigned slot = threadIdx.x ^ 3;
  const bool holdsFlag = slot % kLanesPerLine == kLanesPerLine - 1;
  unsigned long long first = 0, second = 0;
  if (blockIdx.x > 0) {
    const ulonglong2 *from = wire + kStart + (blockIdx.x - 1) * 32 + slot;
    do {
      asm volatile("ld.volatile.global.v2.u64 {%0,%1}, [%2];" : "=l"(first), "=l"(second) : "l"(from));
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
