// arch: sm_80
// why: The butterfly uses __syncwarp for strides up to 32; stride 32 crosses warps.
// proved

__global__ void hadamard(float* x, int n) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  s[t] = x[t];
  __syncthreads();
  for (int h = 1; h < n; h <<= 1) {
    const float a = s[t], b = s[t ^ h];  // expect: shared-race
#ifdef FIXED
    if (h < 32) __syncwarp(); else __syncthreads();
#else
    if (h <= 32) __syncwarp(); else __syncthreads();
#endif
    s[t] = (t & h) ? b - a : a + b;  // expect: shared-race
    __syncthreads();
  }
  x[t] = s[t];
}
void run(float* x, int n) { if (n <= 256) hadamard<<<1, 256>>>(x, n); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, 256);
  return cudaDeviceSynchronize() != cudaSuccess;
}
