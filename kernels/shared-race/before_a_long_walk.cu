// arch: sm_80
// why: The race comes first. A million iterations follow, whose addresses repeat every four.
__global__ void walk(int *data) {
  __shared__ int salt;
  __shared__ int trail[256][4];
  if (threadIdx.x == 0) salt = data[0];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#endif
  int at = salt + threadIdx.x;  // expect: shared-race
  for (int a = 0; a < 1000; ++a)
    for (int b = 0; b < 1000; ++b) {
      trail[threadIdx.x][b & 3] = at;
      at = data[at & 1023] + trail[threadIdx.x][(a + b) & 3];
    }
  data[1024 + threadIdx.x] = at;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  walk<<<1, 256>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
