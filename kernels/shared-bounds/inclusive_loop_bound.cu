// arch: sm_80
// why: The loop runs one element past the end of the array.

__global__ void stage(float *data) {
  __shared__ float row[100];
#ifdef FIXED
  for (unsigned i = threadIdx.x; i < 100; i += blockDim.x) row[i] = data[i];
#else
  for (unsigned i = threadIdx.x; i <= 100; i += blockDim.x) row[i] = data[i];  // expect: shared-bounds
#endif
  __syncthreads();
  data[threadIdx.x] = row[99 - threadIdx.x];
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  stage<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
