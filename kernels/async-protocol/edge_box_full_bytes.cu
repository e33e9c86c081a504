// arch: sm_90a
// why: Edge boxes hang over the image and the two maps' boxes differ, but TMA counts the zero fill too, so the sum of both whole boxes is right.
// needs its launch: the boxes are the host's
#include "../hopper.cuh"

constexpr int kRows = 8, kCols = 32, kPad = 4;  // the side halo is 4 wide to keep the box 16-byte aligned

// One Jacobi sweep with a zero boundary.
__global__ void jacobi(float* next, const __grid_constant__ CUtensorMap u_map, const __grid_constant__ CUtensorMap rhs_map, int width, int height) {
  __shared__ alignas(128) float u[kRows + 2][kCols + 2 * kPad];
  __shared__ alignas(128) float rhs[kRows][kCols];
  __shared__ uint64_t full;
  const int tx = threadIdx.x, ty = threadIdx.y, x0 = blockIdx.x * kCols, y0 = blockIdx.y * kRows;
  if (tx == 0 && ty == 0) {
    mbar_init(&full, 2);
    fence_proxy_async();
  }
  __syncthreads();
  if (tx == 0 && ty == 0) {
    mbar_arrive_expect_tx(&full, sizeof u);
    tma_load(u, &u_map, x0 - kPad, y0 - 1, &full);
  } else if (tx == 0 && ty == 1) {
    mbar_arrive_expect_tx(&full, sizeof rhs);
    tma_load(rhs, &rhs_map, x0, y0, &full);
  }
  mbar_wait(&full, 0);
  const size_t x = size_t(x0) + tx, y = size_t(y0) + ty;
  const int c = tx + kPad;
  if (x < width && y < height) next[y * width + x] = 0.25f * (u[ty][c] + u[ty + 2][c] + u[ty + 1][c - 1] + u[ty + 1][c + 1] - rhs[ty][tx]);
}

// width is a multiple of 4.
void sweep(float* next, const float* u, const float* rhs, int width, int height) {
  const CUtensorMap u_map = float_map(u, height, width, kRows + 2, kCols + 2 * kPad), rhs_map = float_map(rhs, height, width, kRows, kCols);
  jacobi<<<dim3((width + kCols - 1) / kCols, (height + kRows - 1) / kRows), dim3(kCols, kRows)>>>(next, u_map, rhs_map, width, height);
}

int main() {
  const int width = 140, height = 45;
  const std::vector<float> u = small_integers(width * height, 1), rhs = small_integers(width * height, 2);
  const auto at = [&](int x, int y) { return x >= 0 && y >= 0 && x < width && y < height ? u[y * width + x] : 0.f; };
  std::vector<float> want(u.size());
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) want[y * width + x] = 0.25f * (at(x, y - 1) + at(x, y + 1) + at(x - 1, y) + at(x + 1, y) - rhs[y * width + x]);
  float* next = upload(std::vector<float>(want.size()));
  sweep(next, upload(u), upload(rhs), width, height);
  return check(next, want);
}
