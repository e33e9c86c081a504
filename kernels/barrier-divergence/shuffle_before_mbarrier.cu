// arch: sm_80
// why: One thread shuffles with a full mask while its warp has gone on to an mbarrier, which then lacks its arrival.
#include <cuda/barrier>

__global__ void publish_scale(float *out, const float *in) {
  __shared__ float scale;
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  if (threadIdx.x == 0) init(&ready, blockDim.x);
  __syncthreads();
  if (threadIdx.x == 0) {
#ifdef FIXED
    scale = in[0];
#else
    scale = __shfl_sync(~0u, in[0], 0);  // expect: barrier-divergence
#endif
  }
  ready.arrive_and_wait();
  out[threadIdx.x] = in[threadIdx.x] * scale;
}

int main() {
  float *data;
  cudaMalloc(&data, 128 * sizeof(float));
  cudaMemset(data, 0, 128 * sizeof(float));
  publish_scale<<<1, 64>>>(data + 64, data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
