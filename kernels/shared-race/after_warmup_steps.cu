// arch: sm_80
// why: Statistics are taken only after ten warm-up steps, and that branch lacks its barrier.
// proved

__global__ void sample(const float* in, float* out, int steps) {
  __shared__ float state[128];
  const int t = threadIdx.x;
  float mean = 0;
  for (int s = 0; s < steps; ++s) {
    __syncthreads();
    state[t] = in[(size_t)s * 128 + t];  // expect: shared-race
    if (s >= 10) {
#ifdef FIXED
      __syncthreads();
#endif
      mean += state[(t + 1) % 128];  // expect: shared-race
    }
  }
  out[t] = mean;
}
void run(const float* in, float* out, int steps) { sample<<<1, 128>>>(in, out, steps); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run(data, data + 8192, 16);
  return cudaDeviceSynchronize() != cudaSuccess;
}
