// arch: sm_80
// why: The pipeline is committed but not waited for before the read.
#include <cuda/pipeline>

__global__ void copy(int *data) {
  __shared__ int row[64];
  auto pipeline = cuda::make_pipeline();
  pipeline.producer_acquire();
  cuda::memcpy_async(&row[threadIdx.x], &data[threadIdx.x], sizeof(int), pipeline);  // expect: shared-race
  pipeline.producer_commit();
#ifdef FIXED
  pipeline.consumer_wait();
#endif
  __syncthreads();
  data[64 + threadIdx.x] = row[63 - threadIdx.x];  // expect: shared-race
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  copy<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
