// arch: sm_80
// why: The second try has two warps, which __syncwarp() does not order.
__global__ void mirror(int *data) {
  __shared__ int row[1024];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
  __syncwarp();
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];  // expect: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  int threads = 32;
again:
  mirror<<<1, threads>>>(data);
  threads *= 2;
  if (threads <= 64) goto again;
  return cudaDeviceSynchronize() != cudaSuccess;
}
