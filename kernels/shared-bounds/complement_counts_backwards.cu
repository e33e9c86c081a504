// arch: sm_80
// why: Shared addresses have 32 bits, so the complement of an unsigned index counts back from the end.
__global__ void mirror(int *data) {
  __shared__ int row[64];
  row[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = (row + 64)[~threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  mirror<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
