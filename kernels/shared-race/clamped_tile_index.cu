// arch: sm_80
// why: In a ragged tile the clamped threads all write the last row, each with its own value.

__global__ void stage(float *data, int rows) {
  __shared__ float tile[64];
  const int row = min(int(threadIdx.x), rows - 1);
#ifdef FIXED
  if (threadIdx.x < rows) tile[row] = data[threadIdx.x];
#else
  tile[row] = data[threadIdx.x] + threadIdx.x;  // expect: shared-race
#endif
  __syncthreads();
  data[64 + threadIdx.x] = tile[min(int(threadIdx.x) + 1, min(rows, 64) - 1)];
}

void run(float *data, int rows) {
  if (rows > 0) stage<<<1, 64>>>(data, rows);
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  run(data, 40);
  return cudaDeviceSynchronize() != cudaSuccess;
}
