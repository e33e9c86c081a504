// arch: sm_80
// why: Long after the nest has become costly, the last iteration of a period of 61 touches a neighbour's slot.
__global__ void walk(int *data) {
  __shared__ int row[65];
  for (int a = 0; a < 100; ++a)
    for (int b = 0; b < 100; ++b) {
#ifdef FIXED
      row[threadIdx.x] = threadIdx.x;
#else
      row[threadIdx.x + (a % 61 == 60)] = threadIdx.x;  // expect: shared-race
#endif
    }
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  walk<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
