// arch: sm_80
// why: The second stage sums all 32 slots, but a block of fewer than 1024 threads writes only one slot per warp.
// needs its launch: a block of 1,024 threads fills all slots
#include <algorithm>
#include "poison.cuh"

__device__ float warp_sum(float v) {
  for (int offset = 16; offset > 0; offset /= 2) v += __shfl_xor_sync(0xffffffffu, v, offset);
  return v;
}

__global__ void rms_norm_rows(float* out, const float* in, int cols, float eps) {
  __shared__ float per_warp[32];
  const size_t row = size_t(blockIdx.x) * cols;
  const unsigned lane = threadIdx.x % 32;
  float squares = 0.f;
  for (int c = threadIdx.x; c < cols; c += blockDim.x) squares += in[row + c] * in[row + c];
  squares = warp_sum(squares);
  if (lane == 0) per_warp[threadIdx.x / 32] = squares;
  __syncthreads();
#ifdef FIXED
  squares = warp_sum(lane < blockDim.x / 32 ? per_warp[lane] : 0.f);
#else
  squares = warp_sum(per_warp[lane]);  // expect: uninitialized-shared
#endif
  const float scale = rsqrtf(squares / cols + eps);
  for (int c = threadIdx.x; c < cols; c += blockDim.x) out[row + c] = in[row + c] * scale;  // expect: uninitialized-shared
}

void rms_norm(float* out, const float* in, int rows, int cols) {
  rms_norm_rows<<<rows, std::min(1024, (cols + 31) / 32 * 32)>>>(out, in, cols, 1e-5f);
}

int main() {
  poison_shared_memory();
  const int rows = 40, cols = 384;
  std::vector<float> in(rows * cols), squares(rows), want(in.size());
  for (size_t i = 0; i < in.size(); ++i) in[i] = i % 29, squares[i / cols] += in[i] * in[i];
  for (size_t i = 0; i < in.size(); ++i) want[i] = in[i] / std::sqrt(squares[i / cols] / cols + 1e-5f);
  float* out = upload(std::vector<float>(want.size()));
  rms_norm(out, upload(in), rows, cols);
  return check(out, want, 1e-4);
}
