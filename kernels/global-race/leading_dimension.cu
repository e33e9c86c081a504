// arch: sm_80
// why: Rows would overlap if ld < cols, but ld is a leading dimension: nothing checks it, and every caller passes ld >= cols.
#include "../checking.cuh"

// Rank-one update of a sub-matrix: a += alpha * x * y^T.
__global__ void rank_one_update(float* a, size_t ld, const float* x, const float* y, int rows, int cols, float alpha) {
  const size_t col = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  const size_t row = size_t(blockIdx.y) * blockDim.y + threadIdx.y;
  if (row < rows && col < cols) a[row * ld + col] += alpha * x[row] * y[col];
}

void ger(float* a, size_t ld, const float* x, const float* y, int rows, int cols, float alpha) {
  const dim3 block(32, 8), grid((cols + 31) / 32, (rows + 7) / 8);
  rank_one_update<<<grid, block>>>(a, ld, x, y, rows, cols, alpha);
}

int main() {
  const int rows = 301, cols = 203, ld = 208;
  std::vector<float> want(rows * ld), x(rows), y(cols);
  for (size_t i = 0; i < want.size(); ++i) want[i] = i % 17;
  for (int r = 0; r < rows; ++r) x[r] = r % 9;
  for (int c = 0; c < cols; ++c) y[c] = c % 5;
  float* a = upload(want);
  ger(a, ld, upload(x), upload(y), rows, cols, 2.f);
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < cols; ++c) want[r * ld + c] += 2.f * x[r] * y[c];
  return check(a, want);
}
