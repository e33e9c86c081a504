// arch: sm_80
// why: Clamped threads may share a row only if they load it from the same place; here the source keeps the unclamped row.

__global__ void stage(const unsigned *packed, float *out, int rows) {
  __shared__ float tile[16][9];
  for (int first = 0; first < 16; first += 8) {
    const int wanted = first + threadIdx.x / 8;
    const int row = min(wanted, rows - 1);
#ifdef FIXED
    const unsigned word = packed[size_t(row) * 2 + threadIdx.x % 8 / 4];
#else
    const unsigned word = packed[size_t(wanted) * 2 + threadIdx.x % 8 / 4];
#endif
    const unsigned char *bytes = reinterpret_cast<const unsigned char *>(&word);
    tile[row][threadIdx.x % 8] = __expf(bytes[threadIdx.x % 4] * 0.01f);  // expect: shared-race
  }
  __syncthreads();
  out[threadIdx.x] = tile[0][threadIdx.x % 8];
}

void run(float *data, int rows) {
  if (rows > 0) stage<<<1, 64>>>(reinterpret_cast<unsigned *>(data), data + 1024, rows);
}

int main(int argc, char **) {
  float *data;
  cudaMalloc(&data, 1 << 22);
  unsigned host[32];
  for (unsigned i = 0; i < 32; ++i) host[i] = i * 0x01020304;
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  run(data, 4 + argc);
  return cudaDeviceSynchronize() != cudaSuccess;
}
