// arch: sm_80
// why: Each thread counts in a row of its own, and labels are below the row's length.
__global__ void count_labels(int *data, const int *renamed, int labels) {
  __shared__ int counts[1024];
  for (int label = 0; label < labels; ++label) counts[threadIdx.x * labels + label] = 0;
  int own = data[threadIdx.x];
  if (renamed) own = renamed[own];
  ++counts[threadIdx.x * labels + own];
  __syncthreads();
  data[threadIdx.x] = counts[threadIdx.x];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  count_labels<<<1, 64>>>(data, argc > 1 ? data : nullptr, argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
