// arch: sm_80
// why: The break leaves only the switch; the continue inside it skips the barrier.

__global__ void interpret(int *data, int steps) {
  __shared__ int code[64];
  int value = 0;
  for (size_t step = 0; step < steps; ++step) {
    code[threadIdx.x] = data[step * 64 + threadIdx.x];
    __syncthreads();
    switch (code[0]) {
    case 1:
    case 2: value += code[1]; break;
    case 0:
#ifdef FIXED
      __syncthreads();
#endif
      continue;  // expect: divergent-continue
    default: value = 0;
    }
    __syncthreads();
  }
  data[4096 + threadIdx.x] = value;
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  interpret<<<1, 64>>>(data, 4);
  return cudaDeviceSynchronize() != cudaSuccess;
}
