// arch: sm_80
// why: Each half of the 16 bytes has a flag, and only the first is tested.

__global__ void chain(uint4 *lines) {
  unsigned a = 0, b = 0, flagA, flagB;
  if (blockIdx.x > 0) {
    const uint4 *from = lines + (blockIdx.x - 1) * 32 + threadIdx.x;
    do {
      asm volatile("ld.volatile.global.v4.u32 {%0,%1,%2,%3}, [%4];"  // expect: torn-publication
                   : "=r"(a), "=r"(flagA), "=r"(b), "=r"(flagB) : "l"(from));
#ifdef FIXED
    } while (flagA != 1 || flagB != 1);
#else
    } while (flagA != 1);
#endif
  }
  asm volatile("st.volatile.global.v4.u32 [%0], {%1,%2,%3,%2};"
               :: "l"(lines + blockIdx.x * 32 + threadIdx.x), "r"(a + 1), "r"(1), "r"(b + 2));
}

int main() {
  uint4 *lines;
  cudaMalloc(&lines, 1 << 20);
  cudaMemset(lines, 0, 1 << 20);
  chain<<<32, 32>>>(lines);
  return cudaDeviceSynchronize() != cudaSuccess;
}
