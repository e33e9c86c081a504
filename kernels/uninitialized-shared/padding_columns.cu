// arch: sm_80
// why: The padding column and the part of an edge tile outside the matrix are never written, and the mirrored guard never reads them.
#include "poison.cuh"

constexpr int kTile = 32, kPitch = kTile + 1, kRowsPerPass = 8;

__global__ void channels_last(float* out, const float* in, int channels, int pixels) {
  __shared__ float tile[kTile * kPitch];
  const size_t c0 = size_t(blockIdx.y) * kTile, p0 = size_t(blockIdx.x) * kTile;
  for (int r = threadIdx.y; r < kTile; r += kRowsPerPass)
    if (c0 + r < channels && p0 + threadIdx.x < pixels) tile[r * kPitch + threadIdx.x] = in[(c0 + r) * pixels + p0 + threadIdx.x];
  __syncthreads();
  for (int r = threadIdx.y; r < kTile; r += kRowsPerPass)
    if (p0 + r < pixels && c0 + threadIdx.x < channels) out[(p0 + r) * channels + c0 + threadIdx.x] = tile[threadIdx.x * kPitch + r];
}

void to_channels_last(float* out, const float* in, int channels, int pixels) {
  const dim3 grid((pixels + kTile - 1) / kTile, (channels + kTile - 1) / kTile);
  channels_last<<<grid, dim3(kTile, kRowsPerPass)>>>(out, in, channels, pixels);
}

int main() {
  poison_shared_memory();
  const int channels = 40, pixels = 49;
  std::vector<float> in(channels * pixels), want(in.size());
  for (int i = 0; i < channels * pixels; ++i) want[i % pixels * channels + i / pixels] = in[i] = i + 1;
  float* out = upload(std::vector<float>(want.size()));
  to_channels_last(out, upload(in), channels, pixels);
  return check(out, want);
}
