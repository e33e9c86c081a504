// arch: sm_80
// why: One warp would be safe, but the helper that gets the kernel as a pointer launches four.

template <int kWidth>
__global__ void mirror(float *data) {
  __shared__ float row[kWidth];
  row[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  __syncthreads();
#else
  __syncwarp();
#endif
  data[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];  // expect: shared-race
}

void launch(void (*kernel)(float *), int warps, float *data) { kernel<<<1, dim3(32 * warps)>>>(data); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  launch(mirror<128>, 4, data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
