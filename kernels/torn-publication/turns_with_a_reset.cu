// arch: sm_80
// why: Blocks add to a sum in turn. The last clears the counter for the next launch, which announces nothing; the others need a fence.

__global__ void addInTurn(float *sum, int *turn) {
  if (threadIdx.x == 0)
    while (*static_cast<volatile int *>(turn) != blockIdx.x) {}
  __syncthreads();
  __threadfence();
  sum[threadIdx.x] += blockIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (blockIdx.x == gridDim.x - 1) {
    *turn = 0;
    return;
  }
#ifdef FIXED
  __threadfence();
#endif
  atomicAdd(turn, 1);  // expect: torn-publication
}

int main() {
  float *sum;
  cudaMalloc(&sum, 1 << 20);
  cudaMemset(sum, 0, 1 << 20);
  int *turn;
  cudaMalloc(&turn, 1 << 20);
  cudaMemset(turn, 0, 1 << 20);
  addInTurn<<<8, 64>>>(sum, turn);
  return cudaDeviceSynchronize() != cudaSuccess;
}
