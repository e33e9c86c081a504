// arch: sm_90a
// why: The kernel expects the bytes of a tile with two halo rows, but the host's box has none, so the phase never completes.
// needs its launch: the box is the host's
#include "../hopper.cuh"

constexpr int kRows = 16, kCols = 64;

__global__ void vertical_blur(float* out, const __grid_constant__ CUtensorMap image, int width, int height) {
  __shared__ alignas(128) float tile[kRows + 2][kCols];
  __shared__ uint64_t full;
  const int x0 = blockIdx.x * kCols, y0 = blockIdx.y * kRows;
  if (threadIdx.x == 0) {
    mbar_init(&full, 1);
    fence_proxy_async();
    mbar_arrive_expect_tx(&full, sizeof tile);  // expect: async-protocol
    tma_load(tile, &image, x0, y0 - 1, &full);  // expect: async-protocol
  }
  __syncthreads();
  mbar_wait(&full, 0);  // expect: async-protocol
  const size_t x = size_t(x0) + threadIdx.x;
  for (int r = 0; r < kRows && r < height - y0; ++r)
    if (x < width) out[size_t(y0 + r) * width + x] = tile[r][threadIdx.x] + 2.f * tile[r + 1][threadIdx.x] + tile[r + 2][threadIdx.x];
}

// width is a multiple of 4.
bool blur(float* out, float* image, int width, int height) {
  const cuuint64_t dims[2] = {cuuint64_t(width), cuuint64_t(height)}, strides[1] = {width * sizeof(float)};
#ifdef FIXED
  const cuuint32_t box[2] = {kCols, kRows + 2};
#else
  const cuuint32_t box[2] = {kCols, kRows};  // expect: async-protocol
#endif
  const cuuint32_t steps[2] = {1, 1};
  void* entry = nullptr;
  if (cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault) || !entry) return false;
  const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry);
  CUtensorMap map;
  if (encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, image, dims, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
             CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    return false;
  vertical_blur<<<dim3((width + kCols - 1) / kCols, (height + kRows - 1) / kRows), kCols>>>(out, map, width, height);
  return true;
}

int main() {
  const int width = 200, height = 50;
  const std::vector<float> image = small_integers(width * height, 1);
  std::vector<float> want(image.size());
  for (size_t i = 0; i < want.size(); ++i)
    want[i] = (i >= width ? image[i - width] : 0.f) + 2.f * image[i] + (i + width < want.size() ? image[i + width] : 0.f);
  float* out = upload(std::vector<float>(want.size()));
  if (!blur(out, upload(image), width, height)) return puts("no tensor map"), 3;
  return check(out, want);
}
