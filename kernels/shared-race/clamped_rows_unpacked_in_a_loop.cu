// arch: sm_80
// why: Clamped threads share a row. They agree on its second half, but load the first from their unclamped rows.

__global__ void stage(const unsigned *packed, unsigned *out, int rows) {
  __shared__ unsigned tile[64];
  const int row = min(int(threadIdx.x), rows - 1);
  unsigned halves[2];
  for (int half = 0; half < 2; ++half) {
#ifdef FIXED
    halves[half] = packed[row] >> 16 * half;
#else
    halves[half] = packed[min(int(threadIdx.x), half == 0 ? 63 : row)] >> 16 * half;
#endif
  }
  tile[row] = __byte_perm(halves[0], halves[1], 0x5140);  // expect: shared-race
  __syncthreads();
  out[threadIdx.x] = tile[0];
}

void run(unsigned *data, int rows) {
  if (rows > 0) stage<<<1, 64>>>(data, data + 1024, rows);
}

int main(int argc, char **) {
  unsigned *data;
  cudaMalloc(&data, 1 << 22);
  unsigned host[64];
  for (unsigned i = 0; i < 64; ++i) host[i] = i * 0x01020304;
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  run(data, 4 + argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
