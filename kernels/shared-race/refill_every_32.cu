// arch: sm_80
// why: A 32-entry index cache is refilled every 32 steps with no barrier before the refill.
// proved

__global__ void bag(const int* ids, const float* table, float* out, int n) {
  __shared__ int cached[32];
  float s = 0;
  for (int i = 0; i < n; ++i) {
    if (i % 32 == 0) {
#ifdef FIXED
      __syncthreads();
#endif
      if (threadIdx.x < 32) cached[threadIdx.x] = ids[i + threadIdx.x];  // expect: shared-race
      __syncthreads();
    }
    s += table[(size_t)cached[i % 32] * 128 + threadIdx.x];  // expect: shared-race
  }
  out[threadIdx.x] = s;
}
void run(const int* ids, const float* t, float* o, int n) { bag<<<1, 128>>>(ids, t, o, n); }

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  run((const int *)data, data + 1024, data + 2048, 64);
  return cudaDeviceSynchronize() != cudaSuccess;
}
