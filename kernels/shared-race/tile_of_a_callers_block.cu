// arch: sm_80
// why: The caller passes the block. The tile and the step of its loop show that it is 16 by 4.
__global__ void transpose(int *data) {
  __shared__ int tile[16][17];
  for (int row = 0; row < 16; row += 4) tile[threadIdx.y + row][threadIdx.x] = data[(threadIdx.y + row) * 16 + threadIdx.x];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  for (int row = 0; row < 16; row += 4) data[(threadIdx.y + row) * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + row];  // expect: shared-race
}

void launch(int *data, dim3 block) { transpose<<<1, block>>>(data); }

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  launch(data, dim3(16, 4));
  return cudaDeviceSynchronize() != cudaSuccess;
}
