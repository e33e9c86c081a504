// arch: sm_80
// why: After a butterfly every lane holds the same maximum, so the branch is the same for all.

__global__ void normalize(float *data) {
  __shared__ float row[32];
  float largest = data[threadIdx.x];
  for (int distance = 16; distance > 0; distance /= 2) {
    const float other = __shfl_xor_sync(~0u, largest, distance);
    largest = largest > other ? largest : other;
  }
  if (largest > 1) {
    row[threadIdx.x] = data[threadIdx.x] / largest;
    __syncthreads();
    data[threadIdx.x] = row[31 - threadIdx.x];
  }
  __syncthreads();
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  normalize<<<1, 32>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
