// arch: sm_80
// why: The blocks count their arrivals with no fence, and then read what their neighbours wrote.

__device__ void waitForGrid(unsigned *arrived) {
  __syncthreads();
  if (threadIdx.x == 0) {
#ifdef FIXED
    __threadfence();
#endif
    atomicAdd(arrived, 1u);  // expect: torn-publication
    while (*static_cast<volatile unsigned *>(arrived) < gridDim.x) {}
    __threadfence();
  }
  __syncthreads();
}

__global__ void rotate(float *out, float *stage, unsigned *arrived) {
  const unsigned i = blockIdx.x * 64 + threadIdx.x;
  stage[i] = i;
  waitForGrid(arrived);
  out[i] = stage[(i + 64) % (gridDim.x * 64)];
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  float *stage;
  cudaMalloc(&stage, 1 << 20);
  cudaMemset(stage, 0, 1 << 20);
  unsigned *arrived;
  cudaMalloc(&arrived, 1 << 20);
  cudaMemset(arrived, 0, 1 << 20);
  rotate<<<8, 64>>>(out, stage, arrived);
  return cudaDeviceSynchronize() != cudaSuccess;
}
