// arch: sm_80
// why: Each slice of the sum adds its part to the output with a plain read and write.
#include "../checking.cuh"

__global__ void column_sums(float *sums, const float *matrix, size_t cols, int rows_per_slice) {
  const size_t col = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  float part = 0;
  for (int row = 0; row < rows_per_slice; ++row) part += matrix[(size_t(blockIdx.y) * rows_per_slice + row) * cols + col];
#ifdef FIXED
  atomicAdd(&sums[col], part);
#else
  sums[col] += part;  // expect: global-race
#endif
}

int main() {
  float *sums = upload(std::vector<float>(256));
  column_sums<<<dim3(2, 64), 128>>>(sums, upload(std::vector<float>(256 * 256, 1.f)), 256, 4);
  return check(sums, std::vector<float>(256, 256.f));
}
