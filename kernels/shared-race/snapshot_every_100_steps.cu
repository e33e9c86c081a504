// arch: sm_80
// why: In a loop of 1000 steps, every 100th takes a snapshot without a barrier.
// proved

__global__ void k(float* x, float* snap, int steps) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  float v = x[t];
  for (int i = 1; i < steps; ++i) {
    __syncthreads();
    s[t] = v;  // expect: shared-race
    if (i % 100 == 0) {
#ifdef FIXED
      __syncthreads();
#endif
      snap[i / 100 * 128 + t] = s[127 - t];  // expect: shared-race
    }
    __syncthreads();
    v = 0.5f * (s[(t + 1) % 128] + s[(t + 127) % 128]);
  }
  x[t] = v;
}
void run(float* x, float* snap) { k<<<1, 128>>>(x, snap, 1000); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, data + 1024);
  return cudaDeviceSynchronize() != cudaSuccess;
}
