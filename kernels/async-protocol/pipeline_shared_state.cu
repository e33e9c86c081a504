// arch: sm_80
// why: The last thread to quit the pipeline destroys its barriers, which an atomic counter orders after every use.
#include <cooperative_groups.h>
#include <cuda/pipeline>

__global__ void staged(int *data) {
  __shared__ int tiles[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int k = 0; k < 4; ++k) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, tiles[k % 2], data + 64 * k, sizeof tiles[0], pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    data[256 + threadIdx.x] += tiles[k % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
}

int main() {
  int *data;
  cudaMalloc(&data, 1 << 20);
  cudaMemset(data, 0, 1 << 20);
  staged<<<1, 64>>>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
