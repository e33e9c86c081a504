// arch: sm_80
// why: The continue runs a destructor on its way, and still skips the barrier at the end of the loop.

struct Tally {
  int &steps;
  __device__ ~Tally() { ++steps; }
};

__global__ void accumulate(float *data, int tiles) {
  __shared__ float tile[64];
  float sum = 0;
  int steps = 0;
  for (size_t k = 0; k < tiles; ++k) {
    const Tally tally{steps};
    tile[threadIdx.x] = data[k * 64 + threadIdx.x];
    __syncthreads();
    if (tile[0] == 0) {
#ifdef FIXED
      __syncthreads();
#endif
      continue;  // expect: divergent-continue
    }
    sum += tile[63 - threadIdx.x];
    __syncthreads();
  }
  data[4096 + threadIdx.x] = sum / steps;
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  accumulate<<<1, 64>>>(data, 4);
  return cudaDeviceSynchronize() != cudaSuccess;
}
