// arch: sm_80
// why: Both reductions use the helper's one static array, and the sum's partials can replace the maximum's before every warp has read them.
#include <cuda_runtime.h>
#include <float.h>

enum class Op { Max, Sum };

__device__ float warp_reduce(float v, Op op) {
  for (int d = 16; d > 0; d >>= 1) {
    const float other = __shfl_xor_sync(0xffffffffu, v, d);
    v = op == Op::Max ? fmaxf(v, other) : v + other;
  }
  return v;
}

__device__ float block_reduce(float v, Op op) {
  static __shared__ float per_warp[32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  v = warp_reduce(v, op);
  if (lane == 0) per_warp[warp] = v;  // expect: scratch-reuse
  __syncthreads();
  v = lane < blockDim.x / 32 ? per_warp[lane] : (op == Op::Max ? -FLT_MAX : 0.f);  // expect: scratch-reuse
  return warp_reduce(v, op);
}

__global__ void log_softmax(const float* x, float* y, size_t width) {
  const size_t base = blockIdx.x * width;
  float top = -FLT_MAX, sum = 0.f;
  for (size_t c = threadIdx.x; c < width; c += blockDim.x) top = fmaxf(top, x[base + c]);
  top = block_reduce(top, Op::Max);  // expect: scratch-reuse
  for (size_t c = threadIdx.x; c < width; c += blockDim.x) sum += __expf(x[base + c] - top);
#ifdef FIXED
  __syncthreads();
#endif
  sum = block_reduce(sum, Op::Sum);  // expect: scratch-reuse
  for (size_t c = threadIdx.x; c < width; c += blockDim.x) y[base + c] = x[base + c] - top - __logf(sum);
}

int main() {
  const size_t rows = 2, width = 700;
  float *x, *y;
  cudaMalloc(&x, rows * width * sizeof(float));
  cudaMalloc(&y, rows * width * sizeof(float));
  cudaMemset(x, 0x3c, rows * width * sizeof(float));
  log_softmax<<<rows, 256>>>(x, y, width);
  return cudaDeviceSynchronize() != cudaSuccess;
}
