// arch: sm_80
// why: The launch in the handler has two warps, which __syncwarp() does not order.
__global__ void mirror(int *data) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
  __syncwarp();
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];  // expect: shared-race
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  try {
    if (argc == 1) throw argc;
    mirror<<<1, 32>>>(data);
  } catch (int) {
    mirror<<<1, 64>>>(data);
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
