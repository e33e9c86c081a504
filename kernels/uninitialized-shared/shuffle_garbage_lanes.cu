// arch: sm_80
// why: All 32 lanes load a slot although only 8 were written, but the shuffles start at offset 4, so lanes 8-31 never feed lane 0.
#include "poison.cuh"

constexpr int kThreads = 256, kWarps = kThreads / 32;

template <int Lanes>
__device__ float sum_to_first_lane(float v) {
#pragma unroll
  for (int offset = Lanes / 2; offset > 0; offset /= 2) v += __shfl_down_sync(0xffffffffu, v, offset);
  return v;
}

__global__ void row_dot(float* y, const float* a, const float* x, int cols) {
  __shared__ float per_warp[32];
  const size_t row = blockIdx.x;
  float sum = 0.f;
  for (int c = threadIdx.x; c < cols; c += kThreads) sum += a[row * cols + c] * x[c];
  sum = sum_to_first_lane<32>(sum);
  if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = sum_to_first_lane<kWarps>(per_warp[threadIdx.x]);
    if (threadIdx.x == 0) y[row] = sum;
  }
}

void gemv(float* y, const float* a, const float* x, int rows, int cols) { row_dot<<<rows, kThreads>>>(y, a, x, cols); }

int main() {
  poison_shared_memory();
  const int rows = 60, cols = 900;
  std::vector<float> a(rows * cols), x(cols), want(rows);
  for (int c = 0; c < cols; ++c) x[c] = c % 5;
  for (size_t i = 0; i < a.size(); ++i) a[i] = i % 17, want[i / cols] += a[i] * x[i % cols];
  float* y = upload(std::vector<float>(rows));
  gemv(y, upload(a), upload(x), rows, cols);
  return check(y, want);
}
