// arch: sm_80
// why: The race on the offsets does not explain why half of the block skips the barrier: these are two bugs.

__global__ void gather(float *data) {
  __shared__ int offsets[64];
  __shared__ float tile[64];
  offsets[threadIdx.x] = threadIdx.x;  // expect: shared-race
  tile[threadIdx.x] = data[threadIdx.x];
#ifdef FIXED
  __syncthreads();
#endif
  const int offset = offsets[63 - threadIdx.x];  // expect: shared-race
  __syncthreads();
  float value = tile[offset & 63];
#ifndef FIXED
  if (threadIdx.x < 32)
#endif
  {
    __syncthreads();  // expect: barrier-divergence
    value += data[64 + threadIdx.x];
  }
  data[threadIdx.x] = value;
}

int main() {
  float *data;
  cudaMalloc(&data, 1 << 22);
  cudaMemset(data, 0, 1 << 22);
  gather<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
