// arch: sm_80
// why: Each thread reads back its own elements, which the flag has no need to announce.

__global__ void normalize(float *x, float *scale, int *ready, unsigned n) {
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x;
  for (size_t i = first; i < n; i += step) x[i] += 1;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    *scale = 2;
    __threadfence();
    atomicExch(ready, 1);
  }
  while (atomicOr(ready, 0) == 0) {}
  __threadfence();
  for (size_t i = first; i < n; i += step) x[i] *= *scale;
}

int main() {
  float *x;
  cudaMalloc(&x, 1 << 20);
  cudaMemset(x, 0, 1 << 20);
  float *scale;
  cudaMalloc(&scale, 1 << 20);
  cudaMemset(scale, 0, 1 << 20);
  int *ready;
  cudaMalloc(&ready, 1 << 20);
  cudaMemset(ready, 0, 1 << 20);
  normalize<<<8, 64>>>(x, scale, ready, 4096);
  return cudaDeviceSynchronize() != cudaSuccess;
}
