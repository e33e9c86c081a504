// arch: sm_80
// why: A block-strided fill of a run-time length runs into the next part of the buffer from element 1024 on, and the host passes 2048.
// proved
// needs its launch: the length of the fill

__global__ void k(const float* in, float* out, int n) {
  __shared__ float buf[4096];
#ifdef FIXED
  float* w = buf + 2048;
#else
  float* w = buf + 1024;
#endif
  for (int i = threadIdx.x; i < n; i += 128) buf[i] = in[i];  // expect: shared-race
  w[127 - threadIdx.x] = in[threadIdx.x] * 2;  // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = buf[n - 1 - threadIdx.x] + w[threadIdx.x];
}
void run(const float* in, float* out, int n) { if (n >= 128 && n <= 2048) k<<<1, 128>>>(in, out, n); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 1, 1 << 22);
  run(data, data + 4096, 2048);
  return cudaDeviceSynchronize() != cudaSuccess;
}
