// arch: sm_80
// why: An inclusive prefix sum, less the thread's own flag, gives each kept value a slot of its own.

__global__ void keep_odd(const int *in, int *out) {
  __shared__ int counts[256];
  __shared__ int kept[257];
  const int value = in[threadIdx.x];
  const int flag = value & 1;
  int sum = flag;
  for (int gap = 1; gap < 256; gap *= 2) {
    counts[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= gap) sum += counts[threadIdx.x - gap];
    __syncthreads();
  }
  if (flag) kept[sum - 1] = value;
  __syncthreads();
  out[threadIdx.x] = kept[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 1, 1 << 20);
  keep_odd<<<1, 256>>>(data, data + 256);
  return cudaDeviceSynchronize() != cudaSuccess;
}
