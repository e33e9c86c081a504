// arch: sm_80
// why: Two extern arrays are one memory, so the indices land on the values.

extern __shared__ float values[];
extern __shared__ short indices[];

__global__ void keep(float *data) {
  values[threadIdx.x] = data[threadIdx.x];  // expect: shared-race
#ifdef FIXED
  short *mine = indices + 2 * blockDim.x;
#else
  short *mine = indices;
#endif
  mine[threadIdx.x] = threadIdx.x;  // expect: shared-race
  __syncthreads();
  data[threadIdx.x] = values[mine[63 - threadIdx.x] & 63];
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  keep<<<1, 64, 64 * 6>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
