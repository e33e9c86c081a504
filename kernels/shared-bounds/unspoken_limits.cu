// arch: sm_80
// why: Labels, bytes and a count may have limits that only their callers know.
__global__ void tally(int *data, const unsigned char *letters, int n) {
  __shared__ int counts[100];
  if (threadIdx.x < n) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[data[threadIdx.x]], 1);
  atomicAdd(&counts[letters[threadIdx.x]], 1);
  __syncthreads();
  if (threadIdx.x < n) data[threadIdx.x] = counts[threadIdx.x];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  tally<<<1, 128>>>(data, reinterpret_cast<unsigned char *>(data), argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
