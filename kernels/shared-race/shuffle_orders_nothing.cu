// arch: sm_80
// why: A shuffle passes the index, and orders no memory.

__global__ void swap(float *data) {
  __shared__ float row[32];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
  const unsigned partner = __shfl_xor_sync(~0u, threadIdx.x, 1);
#ifdef FIXED
  __syncwarp();
#endif
  data[threadIdx.x] = row[partner];  // expect: shared-race
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  swap<<<1, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
