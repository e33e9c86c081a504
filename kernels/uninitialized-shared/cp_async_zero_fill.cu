// arch: sm_80
// why: No store pads the tail of the tile, but a cp.async with a source size of 0 writes 16 bytes of zeros.
#include "poison.cuh"

constexpr int kThreads = 64, kTile = kThreads * 4, kTaps = 8, kOutputs = kTile - kTaps;

__device__ void copy_16_zero_fill(float* dst, const float* src, int src_bytes) {
  const unsigned address = __cvta_generic_to_shared(dst);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(src), "r"(src_bytes) : "memory");
}

// FIR filter that looks ahead; the signal counts as zero past its end.
__global__ void fir(float* out, const float* signal, const float* taps, size_t n) {
  __shared__ alignas(16) float window[kTile];
  const size_t first = size_t(blockIdx.x) * kOutputs, at = first + threadIdx.x * 4;
  const bool live = at < n;
  copy_16_zero_fill(window + threadIdx.x * 4, live ? signal + at : signal, live ? 16 : 0);
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  for (int i = threadIdx.x; i < kOutputs && first + i < n; i += kThreads) {
    float acc = 0.f;
    for (int t = 0; t < kTaps; ++t) acc += taps[t] * window[i + t];
    out[first + i] = acc;
  }
}

void filter(float* out, const float* signal, const float* taps, size_t n) {
  if (n % 4 == 0) fir<<<(n + kOutputs - 1) / kOutputs, kThreads>>>(out, signal, taps, n);
}

int main() {
  poison_shared_memory();
  const size_t n = 2100;
  std::vector<float> signal(n), taps{1, 2, 3, 4, 4, 3, 2, 1}, want(n);
  for (size_t i = 0; i < n; ++i) signal[i] = i * i % 37;
  for (size_t i = 0; i < n; ++i)
    for (size_t t = 0; t < kTaps && i + t < n; ++t) want[i] += taps[t] * signal[i + t];
  float* out = upload(std::vector<float>(n));
  filter(out, upload(signal), upload(taps), n);
  return check(out, want);
}
