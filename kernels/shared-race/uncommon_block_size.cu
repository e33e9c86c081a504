// arch: sm_80
// why: Of the two block sizes, only 192 makes two threads share a slot.
// needs its launch: the block size is the fault
__global__ void fold(int *data) {
  __shared__ int row[128];
#ifdef FIXED
  if (threadIdx.x < 128)
#endif
    row[threadIdx.x % 128] = threadIdx.x;  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = row[127 - threadIdx.x % 128];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  fold<<<1, argc == 1 ? 192 : 128>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
