// arch: sm_80
// why: Thread 0 fences before the barrier, which leaves the writes of the other threads unreleased.

__global__ void total(float *out, float *partials, unsigned *finished) {
  __shared__ bool last;
  partials[blockIdx.x * 128 + threadIdx.x] = 1;
#ifdef FIXED
  __threadfence();
#else
  if (threadIdx.x == 0) __threadfence();  // expect: torn-publication
#endif
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(finished, 1u) + 1 >= gridDim.x;
  __syncthreads();
  if (!last) return;
  __threadfence();
  for (size_t p = 0; p < gridDim.x; ++p) out[threadIdx.x] += partials[p * 128 + threadIdx.x];
}

int main() {
  float *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  float *partials;
  cudaMalloc(&partials, 1 << 20);
  cudaMemset(partials, 0, 1 << 20);
  unsigned *finished;
  cudaMalloc(&finished, 1 << 20);
  cudaMemset(finished, 0, 1 << 20);
  total<<<16, 128>>>(out, partials, finished);
  return cudaDeviceSynchronize() != cudaSuccess;
}
