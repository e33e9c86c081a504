// arch: sm_80
// why: The last block's fence is there for its shared memory. That leaves the common idiom of no fence, and no worse.

__global__ void total(int *result, int *partials, unsigned *finished) {
  __shared__ int scale;
  if (threadIdx.x != 0) return;
  partials[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(finished, 1u) != gridDim.x - 1) return;  // expect note: torn-publication
  scale = 2;
  __threadfence_block();
  for (unsigned p = 0; p < gridDim.x; ++p) *result += scale * partials[p];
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
  total<<<64, 32>>>(result, partials, finished);
  return cudaDeviceSynchronize() != cudaSuccess;
}
