// arch: sm_80
// why: The history has 4 rows, and wraps at 6.
__global__ void delay(int *data, int steps) {
  __shared__ int history[4][64];
  for (int step = 0; step < steps; ++step) {
#ifdef FIXED
    const int row = step % 4;
#else
    const int row = step % 6;
#endif
    history[row][threadIdx.x] = data[threadIdx.x] + step;  // expect: shared-bounds
  }
  data[threadIdx.x] = history[0][threadIdx.x];
}

int main(int argc, char **) {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  delay<<<1, 64>>>(data, argc + 8);
  return cudaDeviceSynchronize() != cudaSuccess;
}
