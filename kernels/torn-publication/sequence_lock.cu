// arch: sm_80
// why: The second read of the version only confirms the first, which is the one that needs a fence behind it.

__global__ void snapshot(volatile unsigned *version, volatile int *value, int *out) {
  if (blockIdx.x == 0) {
    *value = 4;
    __threadfence();
    *version = 2;
    return;
  }
  unsigned first;
  int seen;
  do {
    first = *version;  // expect: torn-publication
#ifdef FIXED
    __threadfence();
#endif
    seen = *value;
    __threadfence();
  } while (first == 0 || first != *version);
  *out = seen;
}

int main() {
  unsigned *version;
  cudaMalloc(&version, 1 << 20);
  cudaMemset(version, 0, 1 << 20);
  int *value;
  cudaMalloc(&value, 1 << 20);
  cudaMemset(value, 0, 1 << 20);
  int *out;
  cudaMalloc(&out, 1 << 20);
  cudaMemset(out, 0, 1 << 20);
  snapshot<<<2, 1>>>(version, value, out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
