// arch: sm_80
// why: The pointers are first bumped by 64-bit products, and the int arithmetic that remains spans only one token's heads.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kHeads = 32, kHeadDim = 128;

__global__ void head_absmax(uint8_t* out, const int8_t* q, int64_t token_stride) {
  const int token = blockIdx.x;
  q += token * token_stride;
  out += static_cast<size_t>(token) * kHeads;
  const int lane = threadIdx.x % 32;
  for (int head = threadIdx.x / 32; head < kHeads; head += blockDim.x / 32) {
    int peak = 0;
    for (int d = lane; d < kHeadDim; d += 32) peak = max(peak, abs(int(q[head * kHeadDim + d])));
    peak = __reduce_max_sync(0xffffffffu, peak);
    if (lane == 0) out[head] = peak;
  }
}

void launch_head_absmax(uint8_t* out, const int8_t* q, int tokens, int64_t token_stride) {
  head_absmax<<<tokens, 256>>>(out, q, token_stride);
}

int main(int argc, char** argv) {
  const int tokens = argc > 1 ? atoi(argv[1]) : 400000;
  const int64_t stride = argc > 2 ? atoll(argv[2]) : 3 * kHeads * kHeadDim;
  int8_t* q;
  uint8_t* out;
  if (cudaMalloc(&q, tokens * stride) || cudaMalloc(&out, size_t(tokens) * kHeads)) return 3;
  cudaMemset(q, 2, tokens * stride);
  cudaMemset(q + (tokens - 1) * stride, -7, stride);
  launch_head_absmax(out, q, tokens, stride);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  std::vector<uint8_t> got(size_t(tokens) * kHeads);
  cudaMemcpy(got.data(), out, got.size(), cudaMemcpyDeviceToHost);
  int bad = 0;
  for (size_t i = 0; i < got.size(); ++i) bad += got[i] != (i + kHeads >= got.size() ? 7 : 2);
  printf("%d wrong\n", bad);
  return bad != 0;
}
