// arch: sm_80
// why: The partial sum may still be on its way when the ticket says that it is there.

__global__ void total(int *result, int *partials, unsigned *finished) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = blockIdx.x;
#ifdef FIXED
    __threadfence();
#endif
    last = atomicInc(finished, gridDim.x - 1) == gridDim.x - 1;  // expect: torn-publication
  }
  __syncthreads();
  if (!last) return;
  __threadfence();
  for (unsigned p = threadIdx.x; p < gridDim.x; p += blockDim.x) atomicAdd(result, partials[p]);
}

int main() {
  int *result;
  cudaMalloc(&result, 1 << 20);
  cudaMemset(result, 0, 1 << 20);
  int *partials;
  cudaMalloc(&partials, 1 << 20);
  cudaMemset(partials, 0, 1 << 20);
  unsigned *finished;
  cudaMalloc(&finished, 1 << 20);
  cudaMemset(finished, 0, 1 << 20);
  total<<<64, 128>>>(result, partials, finished);
  return cudaDeviceSynchronize() != cudaSuccess;
}
