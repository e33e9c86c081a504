// arch: sm_80
// why: A search that ends at its second step gives slot 1, which is the only slot that two threads share.

__global__ void first_gap(int *out, int taken) {
  __shared__ int slots[3][64];
  int step = 0;
  while (step < 2 && (taken >> step & 1) != 0) ++step;
#ifdef FIXED
  slots[step][threadIdx.x] = threadIdx.x;
#else
  slots[step][step == 1 ? threadIdx.x % 32 : threadIdx.x] = threadIdx.x;  // expect: shared-race
#endif
  __syncthreads();
  out[threadIdx.x] = slots[step][threadIdx.x % 32];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  first_gap<<<1, 64>>>(data, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
