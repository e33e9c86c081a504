// arch: sm_80
// why: The last block has no fence before its plain loads: against the rules, but a common idiom.

__global__ void total(int *result, int *partials, unsigned *finished) {
  if (threadIdx.x != 0) return;
  partials[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(finished, 1u) != gridDim.x - 1) return;  // expect note: torn-publication
  for (unsigned p = 0; p < gridDim.x; ++p) *result += partials[p];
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
