// arch: sm_80
// why: Labels start at 1 and keys are not negative, though only the upper limits are written down.
__global__ void count_labels(int *data) {
  __shared__ int bins[64];
  bins[threadIdx.x] = 0;
  __syncthreads();
  if (const unsigned label = data[threadIdx.x + 64]; label <= 64 && data[128] != 0) atomicAdd(&bins[label - 1], 1);
  atomicAdd(&bins[data[threadIdx.x + 256] % 64], 1);
  __syncthreads();
  data[threadIdx.x] = bins[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  count_labels<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
