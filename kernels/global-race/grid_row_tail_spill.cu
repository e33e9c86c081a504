// arch: sm_80
// why: Only the flat index is guarded, so the threads past the right edge store to the first pixels of the next row, which other threads own.
// needs its launch: only the launch shows that the grid is wider than the image
#include "../checking.cuh"

__host__ __device__ inline unsigned shade(size_t x, size_t y) {
  const unsigned checker = (x / 8 + y / 8) % 2 ? 200u : 40u;
  return 0xff000000u | checker << 16 | unsigned(y & 255) << 8 | unsigned(x & 255);
}

__global__ void draw_background(unsigned* frame, int width, int height) {
  const size_t x = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  const size_t y = size_t(blockIdx.y) * blockDim.y + threadIdx.y;
  const size_t pixel = y * width + x;
#ifdef FIXED
  if (x >= width || y >= height) return;
#else
  if (pixel >= size_t(width) * height) return;  // expect: global-race
#endif
  frame[pixel] = shade(x, y);  // expect: global-race
}

void clear_frame(unsigned* frame, int width, int height) {
  const dim3 block(16, 16), grid((width + 15) / 16, (height + 15) / 16);
  draw_background<<<grid, block>>>(frame, width, height);
}

int main() {
  const int width = 854, height = 480;
  std::vector<unsigned> want(width * height);
  for (size_t i = 0; i < want.size(); ++i) want[i] = shade(i % width, i / width);
  unsigned* frame = upload(std::vector<unsigned>(want.size()));
  clear_frame(frame, width, height);
  return check(frame, want);
}
