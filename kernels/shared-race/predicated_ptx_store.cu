// arch: sm_80
// why: The predicate lets a lane of each warp store to the same word.

__global__ void elect(int *data) {
  __shared__ int chosen;
#ifdef FIXED
  const unsigned rank = threadIdx.x;
#else
  const unsigned rank = threadIdx.x % 32;
#endif
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; @p st.shared.b32 [%1], %2; }"  // expect: shared-race
               :: "r"(rank), "r"(unsigned(__cvta_generic_to_shared(&chosen))), "r"(threadIdx.x) : "memory");
  __syncthreads();
  data[threadIdx.x] = chosen;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  elect<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
