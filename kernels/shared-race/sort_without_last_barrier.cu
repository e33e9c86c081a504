// arch: sm_80
// why: Keys are read while the last swap may be under way. Whether that swap happens depends on all the earlier ones.

constexpr unsigned kKeys = 512;

__global__ void sort_keys(unsigned *data) {
  __shared__ unsigned keys[kKeys];
  keys[threadIdx.x] = data[threadIdx.x];
  keys[threadIdx.x + kKeys / 2] = data[threadIdx.x + kKeys / 2];
  for (unsigned run = 2; run <= kKeys; run *= 2)
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      __syncthreads();
      const unsigned low = threadIdx.x / gap * 2 * gap + threadIdx.x % gap;
      const unsigned a = keys[low], b = keys[low + gap];
      if ((a > b) == ((low & run) == 0)) {
        keys[low] = b;  // expect: shared-race
        keys[low + gap] = a;  // expect: shared-race
      }
    }
#ifdef FIXED
  __syncthreads();
#endif
  data[threadIdx.x] = keys[threadIdx.x];  // expect: shared-race
}

int main() {
  static unsigned host[kKeys];
  for (unsigned i = 0; i < kKeys; ++i) host[i] = i * 73 % 521;
  unsigned *data;
  cudaMalloc(&data, sizeof host);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  sort_keys<<<1, kKeys / 2>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
