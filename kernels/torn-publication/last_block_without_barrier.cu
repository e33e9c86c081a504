// arch: sm_80
// why: A fence orders only its own thread, and thread 0 takes the ticket while other warps still add.

__device__ bool arriveLast(unsigned *finished) {
  bool last = false;
  if (threadIdx.x == 0) last = atomicAdd(finished, 1u) + 1 == gridDim.x;  // expect: torn-publication
  return __syncthreads_or(last);
}

__global__ void histogram(int *result, int *bins, unsigned *finished) {
  atomicAdd(&bins[threadIdx.x], 1);
  __threadfence();
#ifdef FIXED
  __syncthreads();
#endif
  if (arriveLast(finished)) result[threadIdx.x] = static_cast<volatile int *>(bins)[threadIdx.x];
}

int main() {
  int *result;
  cudaMalloc(&result, 1 << 20);
  cudaMemset(result, 0, 1 << 20);
  int *bins;
  cudaMalloc(&bins, 1 << 20);
  cudaMemset(bins, 0, 1 << 20);
  unsigned *finished;
  cudaMalloc(&finished, 1 << 20);
  cudaMemset(finished, 0, 1 << 20);
  histogram<<<64, 128>>>(result, bins, finished);
  return cudaDeviceSynchronize() != cudaSuccess;
}
