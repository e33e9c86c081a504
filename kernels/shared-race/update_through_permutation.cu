// arch: sm_80
// why: Each thread scales the element that a permutation gives it. Only equal indices would race.
__global__ void scale(int *data, const int *order) {
  __shared__ int values[64];
  values[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  values[order[threadIdx.x]] *= data[64 + threadIdx.x];  // expect note: shared-race
  __syncthreads();
  data[threadIdx.x] = values[threadIdx.x];
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  int order[64];
  for (int i = 0; i < 64; ++i) order[i] = 63 - i;
  cudaMemcpy(data + 128, order, sizeof order, cudaMemcpyHostToDevice);
  scale<<<1, 64>>>(data, data + 128);
  return cudaDeviceSynchronize() != cudaSuccess;
}
