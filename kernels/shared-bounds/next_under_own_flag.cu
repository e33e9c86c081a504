// arch: sm_80
// why: The last thread looks at a right neighbour that it does not have, whenever its own value is zero.
__global__ void fill_holes(int *data) {
  __shared__ int line[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
  const int own = line[threadIdx.x] = data[i];
  __syncthreads();
#ifdef FIXED
  if (own == 0 && threadIdx.x < 63)
#else
  if (own == 0)
#endif
    data[i] = line[threadIdx.x + 1];  // expect: shared-bounds
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  fill_holes<<<2, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
