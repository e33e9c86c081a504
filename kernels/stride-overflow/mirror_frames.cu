// arch: sm_80
// why: The cast to int64_t is applied to the finished 32-bit product frame * height * width.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void mirror_frames(uint8_t* dst, const uint8_t* src, int height, int width) {
  const int frame = blockIdx.z, y = blockIdx.y;
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;
#ifdef FIXED
  const int64_t plane = static_cast<int64_t>(frame) * height * width;
#else
  const int64_t plane = static_cast<int64_t>(frame * height * width);  // expect: stride-overflow
#endif
  const int64_t line = plane + static_cast<int64_t>(y) * width;
  dst[line + x] = src[line + (width - 1 - x)];
}

void launch_mirror_frames(uint8_t* dst, const uint8_t* src, int frames, int height, int width) {
  dim3 grid((width - 1) / 256 + 1, height, frames);
  mirror_frames<<<grid, 256>>>(dst, src, height, width);
}

int main(int argc, char** argv) {
  const int frames = argc > 1 ? atoi(argv[1]) : 280;
  const int height = argc > 2 ? atoi(argv[2]) : 2160;
  const int width = argc > 3 ? atoi(argv[3]) : 3840;
  const size_t bytes = size_t(frames) * height * width;
  uint8_t *src, *dst;
  if (cudaMalloc(&src, bytes) || cudaMalloc(&dst, bytes)) return 3;
  cudaMemset(src, 0, bytes);
  cudaMemset(dst, 0, bytes);
  std::vector<uint8_t> line(width), got(width);
  for (int x = 0; x < width; ++x) line[x] = x % 251 + 1;
  cudaMemcpy(src + bytes - width, line.data(), width, cudaMemcpyHostToDevice);
  launch_mirror_frames(dst, src, frames, height, width);
  if (cudaError_t e = cudaDeviceSynchronize()) return puts(cudaGetErrorString(e)), 2;
  cudaMemcpy(got.data(), dst + bytes - width, width, cudaMemcpyDeviceToHost);
  int bad = 0;
  for (int x = 0; x < width; ++x) bad += got[x] != line[width - 1 - x];
  printf("%d wrong\n", bad);
  return bad != 0;
}
