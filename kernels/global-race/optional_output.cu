// arch: sm_80
// why: Only the last chunk of a sequence is to keep its final rows, and every chunk does.
#include "../checking.cuh"

struct Layout {
  int length, channels;
  size_t batch_stride, row_stride, tail_batch_stride, tail_row_stride;
};

constexpr int kChunk = 16, kTailRows = 3;

// `tails` may be null. A block has kChunk rows of 8 vectors.
__global__ void keep_tails(float4* tails, const float4* x, Layout layout) {
  const int row = threadIdx.x / 8, column = blockIdx.z * 8 + threadIdx.x % 8;
#ifdef FIXED
  const bool keeps = tails != nullptr && blockIdx.y == gridDim.y - 1;
#else
  const bool keeps = tails != nullptr;
#endif
  float4* tail = keeps ? tails + blockIdx.x * layout.tail_batch_stride + row * layout.tail_row_stride + column : nullptr;
  const int end = min(layout.length, int(blockIdx.y + 1) * kChunk);
  if (tail != nullptr && row < kTailRows && column < layout.channels)
    *tail = x[blockIdx.x * layout.batch_stride + (end - kTailRows + row) * layout.row_stride + column];  // expect: global-race
}

void run(float4* tails, const float4* x, int batch, Layout layout) {
  const dim3 grid(batch, (layout.length + kChunk - 1) / kChunk, (layout.channels + 7) / 8);
  keep_tails<<<grid, kChunk * 8>>>(tails, x, layout);
}

int main() {
  // The layout is read from text, so that the analysis has to hold for any.
  int batch = 0;
  Layout layout;
  sscanf("8 1024 16 16384 16 48 16", "%d %d %d %zu %zu %zu %zu", &batch, &layout.length, &layout.channels, &layout.batch_stride,
         &layout.row_stride, &layout.tail_batch_stride, &layout.tail_row_stride);
  const int row = 4 * layout.channels;
  std::vector<float> x(batch * layout.length * row), want(batch * kTailRows * row);
  for (size_t i = 0; i < x.size(); ++i) x[i] = i / row % layout.length;
  for (size_t i = 0; i < want.size(); ++i) want[i] = layout.length - kTailRows + i / row % kTailRows;
  float* tails = upload(std::vector<float>(want.size()));
  run(reinterpret_cast<float4*>(tails), reinterpret_cast<float4*>(upload(x)), batch, layout);
  return check(tails, want);
}
